package launch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const maxStateFileBytes = 64 << 20

// state is a digest of all that the CLI reads when it starts and not again at a claim.
type state [sha256.Size]byte

func currentState(plan Plan) state {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q", plan.binary, plan.args, plan.env)
	for _, path := range slices.Concat(plan.SettingsFiles, loginFiles()) {
		content, err := text.ReadFile(path, maxStateFileBytes)
		fmt.Fprintf(digest, "%q %v", content, err)
	}
	// Every run rewrites this file, so only its login counts. Where it is unreadable, that counts.
	var login struct {
		Key     string `json:"primaryApiKey"`
		Account struct {
			User         string `json:"accountUuid"`
			Organization string `json:"organizationUuid"`
		} `json:"oauthAccount"`
		Env json.RawMessage `json:"env"`
	}
	content, _ := text.ReadFile(paths.ClaudeState(), maxStateFileBytes)
	err := json.Unmarshal(content, &login)
	fmt.Fprintf(digest, "%q %v", login, err)
	return state(digest.Sum(nil))
}

func loginFiles() []string {
	files := []string{filepath.Join(paths.ClaudeDir(), ".credentials.json")}
	for _, name := range []string{".aws/credentials", ".aws/config", ".config/gcloud/application_default_credentials.json"} {
		files = append(files, filepath.Join(paths.Home(), name))
	}
	for _, name := range []string{"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "GOOGLE_APPLICATION_CREDENTIALS"} {
		files = append(files, os.Getenv(name))
	}
	return files
}
