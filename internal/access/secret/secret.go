// Package secret knows the files that exist to hold secrets, and masks the secrets in other text.
package secret

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
)

func anyOf(patterns string) string { return `(?:` + strings.Join(strings.Fields(patterns), "|") + `)` }

var (
	// storeName matches the files that programs keep their secrets in.
	storeName = regexp.MustCompile(`^` + anyOf(`
		\.env(rc|[._-].*)? \.dev\.vars(\..*)? .*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|kubeconfig)
		.*\.tfvars(\.json)? .*\.tfstate(\.\d+)? id_(rsa|dsa|ecdsa|ed25519)(_sk)? _netrc \.?credentials \.secrets
		\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|dockercfg|s3cfg|boto|my\.cnf)
		kubeconfig(\.json|\.ya?ml)? client_secret.*\.json service[_-]?account.*\.json
		\.?vault[_-]pass(word)?(\.txt)? local\.settings\.json env\.(local|dev|development|staging|prod|production)`) + `$`)
	// settingsName matches settings that are merely called secrets, such as app-secrets.prod.yml.
	settingsName = regexp.MustCompile(`^(.*[._-])?(credentials|secrets?)(\.\w+)?` + settingsExtension)
	settingsFile = regexp.MustCompile(`^[^.]+$|` + settingsExtension)
	// exampleName has the word last, or before an extension: sample-app.tfvars is no sample.
	exampleName = regexp.MustCompile(`(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults)(\.|$)|\.schema\b`)
	// referenceName is a Kubernetes resource that only points to a secret, or holds it encrypted.
	referenceName = regexp.MustCompile(`(external|sealed)-?secrets?\.ya?ml$`)
	codeName      = regexp.MustCompile(`\.([cm]?[jt]s|py|go|rb|rs|php|md)$`)
	backupSuffix  = regexp.MustCompile(`(~|\.(bak|backup|old|orig))$`)

	storePaths = strings.Fields(`
		/.claude/settings.local.json /.kube/config /.docker/config.json /.codex/auth.json /.gemini/oauth_creds.json`)
	// codeFolders hold YAML that is a program or its text, such as Helm's templates/secret.yaml.
	codeFolders = []string{"/templates/", "/tasks/", "/locales/", "/.github/workflows/", "/.github/actions/"}
	// projectFiles may lie in a module that is called secrets.
	projectFiles = strings.Fields(`
		makefile dockerfile license readme owners build gemfile rakefile package.json tsconfig.json project.json
		cargo.toml pyproject.toml pom.xml cmakelists.txt requirements.txt kustomization.yaml chart.yaml`)
	// nameHints spare most names the regular expressions, which take longer than reading the file.
	nameHints = strings.Fields(`
		env vars pem key .p8 .p12 pfx ppk jks kdbx kube tfstate id_ rc pgpass passwd cred token dockercfg s3cfg
		boto cnf secret service vault settings`)
)

const settingsExtension = `\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv)$`

// Named reports whether a file exists to hold secrets. The folders above root do not count, unless
// they are part of a program's own path, as in .kube/config.
func Named(root, file string) bool {
	fold := func(path string) string { return strings.ToLower(filepath.ToSlash(path)) }
	whole := fold(file)
	if slices.ContainsFunc(storePaths, func(ending string) bool { return strings.HasSuffix(whole, ending) }) {
		return true
	}
	// A root that is itself called secrets, as an added folder may be, has been chosen by the user.
	folder, name := path.Split(strings.TrimPrefix(whole, fold(root)))
	name = paths.PlainName(name)
	inSecrets := containsAny(folder, "/secrets/", "/.secrets/")
	if !inSecrets && !containsAny(name, nameHints...) {
		return false
	}
	name = backupSuffix.ReplaceAllString(name, "")
	if exampleName.MatchString(name) || codeName.MatchString(name) || referenceName.MatchString(name) {
		return false
	}
	if storeName.MatchString(name) {
		return true
	}
	if containsAny(folder, codeFolders...) || slices.Contains(projectFiles, name) {
		return false
	}
	isLayout := path.Ext(name) == ".xml" && name != "credentials.xml" && name != "secrets.xml" // As activity_secret.xml.
	return settingsName.MatchString(name) && !isLayout || inSecrets && settingsFile.MatchString(name)
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// InGitDir reports whether a path is .git or lies below it.
func InGitDir(path string) bool {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if strings.HasPrefix(part, ".") && paths.PlainName(part) == ".git" {
			return true
		}
	}
	return false
}
