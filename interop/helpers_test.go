package interop

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const modulePath = "github.com/belfry/belfry"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func abs(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	check(t, err)
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
}

func toJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	check(t, err)
	return string(text)
}

// codeBlocks returns the fenced blocks of one language on a page of the docs.
func codeBlocks(t *testing.T, page, language string) []string {
	t.Helper()
	return codeBlocksIn(t, "../docs/"+page, language)
}

func codeBlocksIn(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	fence := regexp.MustCompile("(?ms)^```" + language + "\n(.*?)^```$")
	for _, match := range fence.FindAllStringSubmatch(read(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	if blocks == nil {
		t.Fatalf("%s has no %s", page, language)
	}
	return blocks
}

// shell is where and how commands run. The zero value is this package's folder.
type shell struct {
	dir, stdin string
	env        []string
}

func (s shell) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stdin = s.dir, strings.NewReader(s.stdin)
	cmd.Env = append(cmd.Environ(), s.env...)
	return cmd
}

// run returns the output of a command that must succeed.
func (s shell) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := s.command(t.Context(), name, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

var loopback = regexp.MustCompile(`127\.0\.0\.1:[1-9]\d*`)

// serve starts a server, and returns its URL once it has logged its address.
// When the test ends, the server must stop cleanly on an interrupt.
func (s shell) serve(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := s.command(t.Context(), name, args...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 30*time.Second
	log, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())

	address, ended := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(ended)
		for lines, found := bufio.NewScanner(log), ""; lines.Scan(); {
			t.Log(lines.Text())
			if found == "" {
				if found = loopback.FindString(lines.Text()); found != "" {
					address <- found
				}
			}
		}
	}()
	t.Cleanup(func() {
		<-ended
		if err := cmd.Wait(); !cmd.ProcessState.Success() {
			t.Errorf("%s: %v", cmd, err)
		}
	})
	select {
	case found := <-address:
		return "http://" + found
	case <-ended:
		t.Fatalf("%s ended before it listened", cmd)
		return ""
	}
}
