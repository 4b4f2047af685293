package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestSecretNames(t *testing.T) {
	secrets := strings.Fields(`.env .ENV .env.local .envrc prod.env .env.bak .env~ .dev.vars .dev.vars.staging prod.tfvars a.auto.tfvars.json
		terraform.tfstate terraform.tfstate.backup secrets.yml secrets.prod.yaml app-secrets.json credentials credentials.yml .credentials.json
		client_secret_1.json service-account.json kubeconfig a.kubeconfig .vault-token id_rsa id_ed25519_sk server.key a.pem a.p8 a.p12 a.pfx a.ppk
		a.jks a.keystore a.kdbx .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dockercfg .s3cfg .boto .my.cnf
		.claude/settings.local.json .kube/config .docker/config.json
		schema-registry.env sample-app.tfvars secrets/db_password deploy/secrets/prod.yaml templates/.env .vault_pass env.production local.settings.json
		credentials.xml res/values/secrets.xml`)
	others := strings.Fields(`.env.example .env.sample .env.local.template example.env .env.dist terraform.tfvars.example secrets.example.yml
		secrets.py secrets.go credentials.ts .env.d.ts environment.yml id_rsa.pub keys.go config.json .claude/settings.json .environment.md
		chart/templates/secret.yaml chart/templates/admin-secrets.yaml .github/workflows/rotate-secrets.yml secrets/store.go secrets/Makefile
		roles/secrets/tasks/main.yml locales/en/secrets.json k8s/external-secret.yaml res/layout/activity_credentials.xml`)
	for _, name := range slices.Concat(secrets, others) {
		if got := Named("/project", "/project/"+name); got != slices.Contains(secrets, name) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
