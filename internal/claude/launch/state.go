package launch

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const maxStateFileBytes = 4 << 20

// state is a digest of all that the CLI reads when it starts and not again at a claim.
type state [sha256.Size]byte

func (l *Launcher) currentState(plan Plan) state {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q", plan.binary, plan.args, plan.env)
	for _, path := range slices.Concat(plan.SettingsFiles, loginFiles()) {
		content, err := text.ReadFile(path, maxStateFileBytes)
		fmt.Fprintf(digest, "%q %v", content, err)
	}
	fmt.Fprint(digest, l.account.current())
	return state(digest.Sum(nil))
}

func loginFiles() []string {
	files := []string{filepath.Join(paths.ClaudeDir(), ".credentials.json")}
	inHome := []string{".aws/credentials", ".aws/config", ".config/gcloud/application_default_credentials.json"}
	for _, name := range inHome {
		files = append(files, filepath.Join(paths.Home(), name))
	}
	for _, name := range []string{"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "GOOGLE_APPLICATION_CREDENTIALS"} {
		files = append(files, os.Getenv(name))
	}
	return files
}

// accountFile follows the login in .claude.json. Runs rewrite that file, so only this part counts.
// It can have tens of megabytes, so it is read as a stream, and only when it has changed.
type accountFile struct {
	mu    sync.Mutex
	seen  os.FileInfo
	login string
}

func (a *accountFile) current() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	info, err := os.Stat(paths.ClaudeState())
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if os.SameFile(info, a.seen) && info.Size() == a.seen.Size() && info.ModTime().Equal(a.seen.ModTime()) {
		return a.login
	}
	file, err := os.Open(paths.ClaudeState())
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	a.seen = info
	a.login = readLogin(text.Decode(file))
	return a.login
}

var loginPointers = []jsontext.Pointer{
	"/primaryApiKey", "/env", "/oauthAccount/accountUuid", "/oauthAccount/organizationUuid",
}

// readLogin returns the values at loginPointers, followed by the error at which reading has stopped.
func readLogin(file io.Reader) string {
	decoder := jsontext.NewDecoder(file, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	login := ""
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return login + err.Error()
		}
		at := decoder.StackPointer()
		if token.Kind() != '"' || at == "/oauthAccount" { // Only a key is looked at, and oauthAccount is entered.
			continue
		}
		if !slices.Contains(loginPointers, at) {
			if err := decoder.SkipValue(); err != nil {
				return login + err.Error()
			}
			continue
		}
		value, _ := decoder.ReadValue()
		login += string(at) + string(value)
	}
}
