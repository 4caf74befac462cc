package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const module = "github.com/belfry/belfry"

// fence is a condition on a lease, in a generated query.
var fence = regexp.MustCompile(`AND (\w+\.)?lease = (\$\d+::bigint|\w+\.lease)`)

// BuildWorker compiles the worker program into dir, and returns its path. If
// unfenced, it is built from a copy of the queries in which every lease matches.
func BuildWorker(ctx context.Context, dir string, unfenced bool) (string, error) {
	binary := filepath.Join(dir, "worker")
	args := []string{"build", "-buildvcs=false", "-o", binary}
	if unfenced {
		overlay, err := writeUnfenced(ctx, dir)
		if err != nil {
			return "", err
		}
		args = append(args, "-overlay", overlay)
	}
	_, err := output(exec.CommandContext(ctx, "go", append(args, module+"/chaos/worker")...))
	return binary, err
}

// writeUnfenced returns the path of a file for go build -overlay.
func writeUnfenced(ctx context.Context, dir string) (string, error) {
	queries, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", module+"/internal/db").Output()
	if err != nil {
		return "", fmt.Errorf("find the queries: %w", err)
	}
	replace := make(map[string]string)
	for _, name := range []string{"event_queue.sql.go", "message.sql.go"} {
		original, changed := filepath.Join(strings.TrimSpace(string(queries)), name), filepath.Join(dir, name)
		source, err := os.ReadFile(original)
		if err != nil {
			return "", err
		}
		if !fence.Match(source) {
			return "", fmt.Errorf("%s has no condition like %s to take out", name, fence)
		}
		if err := os.WriteFile(changed, fence.ReplaceAll(source, []byte("AND $2 IS NOT NULL")), 0o600); err != nil {
			return "", err
		}
		replace[original] = changed
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}
