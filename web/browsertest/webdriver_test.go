//go:build browser

package browsertest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// driver runs a WebDriver command in a browser's session, and returns its value.
type driver func(c command, params any) (json.RawMessage, error)

// command has a path for WebDriver over HTTP, and a name for Marionette, which is Firefox's own form of it.
type command struct{ path, name string }

var (
	navigate       = command{"url", "WebDriver:Navigate"}
	executeScript  = command{"execute/sync", "WebDriver:ExecuteScript"}
	performActions = command{"actions", "WebDriver:PerformActions"}
)

// startup is how long a browser may take to start on a busy machine.
const startup = 4 * patience

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// launch starts a program with a home of its own, and connects to the port that it was told to listen on.
func launch(t *testing.T, args func(home, port string) []string) net.Conn {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	must(t, listener.Close())

	home := t.TempDir()
	line := args(home, port)
	program := exec.CommandContext(t.Context(), line[0], line[1:]...)
	program.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home)
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGTERM) }
	program.Stderr, program.WaitDelay = io.Discard, 10*time.Second // so Wait also waits for its children, which share the pipe
	must(t, program.Start())
	t.Cleanup(func() { _ = program.Wait() })

	for deadline := time.Now().Add(startup); ; time.Sleep(50 * time.Millisecond) {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if err == nil {
			t.Cleanup(func() { _ = conn.Close() })
			return conn
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s does not listen: %v", line, err)
		}
	}
}

// firefox speaks Marionette, since Debian has no geckodriver. Each message is its length, a colon, and JSON.
func firefox(t *testing.T) driver {
	t.Helper()
	conn := launch(t, func(home, port string) []string {
		settings := `user_pref("marionette.port", ` + port + `); user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);`
		must(t, os.WriteFile(filepath.Join(home, "user.js"), []byte(settings), 0o600))
		return []string{"firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", home}
	})
	in := bufio.NewReader(conn)
	receive := func(into any) error {
		_ = conn.SetDeadline(time.Now().Add(startup))
		prefix, err := in.ReadString(':')
		if err != nil {
			return err
		}
		length, _ := strconv.ParseInt(prefix[:len(prefix)-1], 10, 64)
		message, err := io.ReadAll(io.LimitReader(in, length))
		return errors.Join(err, json.Unmarshal(message, into))
	}
	run := func(c command, params any) (json.RawMessage, error) {
		message, _ := json.Marshal([]any{0, 0, c.name, params})
		var failure object
		var result struct{ Value json.RawMessage }
		_, err := fmt.Fprintf(conn, "%d:%s", len(message), message)
		if err = errors.Join(err, receive(&[]any{nil, nil, &failure, &result})); err == nil && failure != nil {
			err = fmt.Errorf("%s: %v", c.name, failure["message"])
		}
		return result.Value, err
	}
	must(t, receive(new(object))) // its greeting
	_, err := run(command{name: "WebDriver:NewSession"}, object{})
	must(t, err)
	return run
}

// webkit drives WebKitGTK's own small browser, which needs a display.
func webkit(t *testing.T) driver {
	t.Helper()
	conn := launch(t, func(_, port string) []string {
		return []string{"xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1024x24", "WebKitWebDriver", "--port=" + port}
	})
	url := "http://" + conn.RemoteAddr().String() + "/session"
	post := func(url string, params any) (json.RawMessage, error) {
		ctx, cancel := context.WithTimeout(t.Context(), startup)
		defer cancel()
		body, _ := json.Marshal(params)
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		defer func() { _ = response.Body.Close() }()
		var result struct{ Value json.RawMessage }
		if err = json.NewDecoder(response.Body).Decode(&result); err == nil && response.StatusCode != http.StatusOK {
			err = fmt.Errorf("%s: %s", url, result.Value)
		}
		return result.Value, err
	}
	var session struct{ SessionID string }
	created, err := post(url, object{"capabilities": object{}})
	must(t, err)
	must(t, json.Unmarshal(created, &session))
	return func(c command, params any) (json.RawMessage, error) {
		return post(url+"/"+session.SessionID+"/"+c.path, params)
	}
}
