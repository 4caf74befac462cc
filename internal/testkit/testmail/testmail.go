// Package testmail gives a test its own Mailpit, a real SMTP server, and reads
// back what Mailpit parsed.
package testmail

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	patience = 30 * time.Second
	interval = 10 * time.Millisecond
)

// Options say what the server demands of a client. The zero value is a plain
// relay with no login.
type Options struct {
	// StartTLS demands STARTTLS, and ImplicitTLS a connection that begins with TLS.
	StartTLS, ImplicitTLS bool
	// Logins holds the passwords that are accepted, by username. It needs TLS.
	Logins map[string]string
}

// Server is a running Mailpit.
type Server struct {
	// Addr is the SMTP host and port.
	Addr string
	// URL is the root of the web interface and API, with a closing slash.
	URL string
	// TLS trusts the server's certificate. It is nil for a plain relay.
	TLS *tls.Config
}

// Start runs a Mailpit on free loopback ports until the test ends. The first
// call builds it from tools/go.mod, unless Go's cache has it.
func Start(tb testing.TB, options Options) *Server {
	tb.Helper()
	path, err := binary()
	check(tb, err)

	server := new(Server)
	args := server.security(tb, options)
	// Another process can take a port between its choice and Mailpit's bind.
	for range 3 {
		if err = server.run(tb, path, args); err == nil {
			return server
		}
	}
	check(tb, err)
	return nil
}

var binary = sync.OnceValues(func() (string, error) {
	root, err := goOutput("list", "-m", "-f", "{{.Dir}}", "github.com/belfry/belfry")
	if err != nil {
		return "", err
	}
	return goOutput("-C", filepath.Join(root, "tools"), "tool", "-n", "mailpit")
})

func goOutput(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// run starts the process and waits until both ports answer, or it exits.
func (s *Server) run(tb testing.TB, path string, args []string) error {
	tb.Helper()
	// A root of its own tells this Mailpit from another that won the port.
	web, root := freeAddr(tb), "/"+rand.Text()+"/"
	s.Addr, s.URL = freeAddr(tb), "http://"+web+root

	var output bytes.Buffer
	cmd := exec.Command(path, append([]string{
		"--smtp", s.Addr, "--listen", web, "--webroot", root,
		"--database", filepath.Join(tb.TempDir(), "mailpit.db"), "--max", "0",
		"--quiet", "--enable-chaos", "--disable-version-check", "--smtp-disable-rdns",
	}, args...)...)
	cmd.Env = []string{} // Mailpit would read the developer's MP_ variables
	cmd.Stdout, cmd.Stderr = &output, &output
	check(tb, cmd.Start())
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})

	for timeout := time.After(patience); !s.ready(); {
		select {
		case <-exited:
			return fmt.Errorf("mailpit exited: %s", &output)
		case <-timeout:
			tb.Fatalf("testmail: mailpit was not ready after %s", patience)
		case <-time.After(interval):
		}
	}
	return nil
}

func (s *Server) ready() bool {
	if s.call(http.MethodGet, "readyz", nil, nil) != nil {
		return false
	}
	conn, err := net.Dial("tcp", s.Addr)
	return err == nil && conn.Close() == nil
}

// security writes the files that options need, and returns Mailpit's flags for them.
func (s *Server) security(tb testing.TB, options Options) []string {
	tb.Helper()
	var args []string
	file := func(flag string, content []byte) {
		path := filepath.Join(tb.TempDir(), flag)
		check(tb, os.WriteFile(path, content, 0o600))
		args = append(args, "--"+flag, path)
	}
	if options.StartTLS || options.ImplicitTLS {
		var certificate tls.Certificate
		certificate, s.TLS = Certificate()
		key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
		check(tb, err)
		file("smtp-tls-cert", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}))
		file("smtp-tls-key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
		args = append(args,
			fmt.Sprint("--smtp-require-starttls=", options.StartTLS),
			fmt.Sprint("--smtp-require-tls=", options.ImplicitTLS))
	}
	if len(options.Logins) > 0 {
		var logins []byte
		for username, password := range options.Logins {
			logins = fmt.Appendf(logins, "%s:%s\n", username, password)
		}
		file("smtp-auth-file", logins)
	}
	return args
}

// Certificate returns httptest's certificate for 127.0.0.1, and client settings that trust it.
func Certificate() (tls.Certificate, *tls.Config) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return server.TLS.Certificates[0], &tls.Config{RootCAs: roots}
}

func freeAddr(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	defer listener.Close()
	return listener.Addr().String()
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("testmail: %v", err)
	}
}
