package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// slowRefresh is longer than the CLI waits for a refresh once it is told to end.
const slowRefresh = 6 * time.Second

// loginServer stands in for the hosts of a subscription, as a proxy that forwards nothing.
type loginServer struct {
	hosts     *httptest.Server
	proxy     *httptest.Server
	refreshes atomic.Int64
}

// login [-expired] [-served=SETTINGS] gives the real CLI a made-up subscription in place of the key.
func (s *scenario) login(ts *testscript.TestScript, _ bool, args []string) {
	flags := flag.NewFlagSet("login", flag.ContinueOnError)
	expired := flags.Bool("expired", false, "")
	served := flags.String("served", "", "")
	ts.Check(flags.Parse(args))

	plan, expiry := "max", time.Now().Add(24*time.Hour)
	if *served != "" {
		plan = "enterprise"
	}
	if *expired {
		expiry = time.Now().Add(-time.Hour)
	}
	create(ts, filepath.Join(s.work, "home", ".claude", ".credentials.json"), fmt.Appendf(nil,
		`{"claudeAiOauth":{"accessToken":"sk-ant-oat01-old","refreshToken":"old","expiresAt":%d,"scopes":["user:inference","user:profile"],"subscriptionType":%q}}`,
		expiry.UnixMilli(), plan))
	if s.logins == nil {
		s.startLoginServer(ts, *served)
	}
}

func (s *scenario) startLoginServer(ts *testscript.TestScript, served string) {
	l := &loginServer{}
	s.logins = l
	mux := http.NewServeMux()
	mux.Handle("/", s.api.Config.Handler)
	mux.HandleFunc("POST /v1/oauth/token", func(w http.ResponseWriter, _ *http.Request) {
		l.refreshes.Add(1)
		time.Sleep(slowRefresh)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"sk-ant-oat01-renewed","refresh_token":"renewed","expires_in":3600,"scope":"user:inference user:profile"}`)
	})
	mux.HandleFunc("GET /api/claude_code/settings", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"uuid":"u","checksum":"sha256:0","settings":%s}`, served)
	})
	certificate, err := selfSigned("api.anthropic.com", "platform.claude.com")
	ts.Check(err)
	l.hosts = httptest.NewUnstartedServer(mux)
	l.hosts.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	l.hosts.StartTLS()
	l.proxy = httptest.NewServer(http.HandlerFunc(l.tunnel))

	authority := filepath.Join(s.work, "authority.pem")
	create(ts, authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}))
	for name, value := range map[string]string{"HTTPS_PROXY": l.proxy.URL, "NODE_EXTRA_CA_CERTS": authority, "ANTHROPIC_API_KEY": "", "ANTHROPIC_BASE_URL": ""} {
		ts.Setenv(name, value)
		s.variables = append(s.variables, name+"=")
	}
}

// tunnel leads every CONNECT to the stand-in, whatever host it names.
func (l *loginServer) tunnel(w http.ResponseWriter, _ *http.Request) {
	host, err := net.Dial("tcp", l.hosts.Listener.Addr().String())
	if err != nil {
		return
	}
	defer host.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(host, client)
		host.Close()
	}()
	_, _ = io.Copy(client, host)
}

func (l *loginServer) stop() {
	l.hosts.CloseClientConnections()
	l.hosts.Close()
	l.proxy.Close()
}

func selfSigned(hosts ...string) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		SerialNumber:          big.NewInt(1),
		Subject:               pkix.Name{CommonName: "stand-in"},
		DNSNames:              hosts,
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(time.Hour),
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
