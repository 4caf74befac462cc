// Package config reads belfry.yaml, and builds a module from it and from the
// secrets in the environment.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// File is a belfry.yaml whose keys and types are right. [File.Build] checks the rest.
type File struct {
	Listen         string   `yaml:"listen"`
	AppURL         string   `yaml:"appUrl"`
	BaseURL        string   `yaml:"baseUrl"`
	SettingsURL    string   `yaml:"settingsUrl"`
	TrustedOrigins []string `yaml:"trustedOrigins"`
	Auth           struct {
		Algorithm   string `yaml:"algorithm"`
		Issuer      string `yaml:"issuer"`
		Audience    string `yaml:"audience"`
		JWKSURL     string `yaml:"jwksUrl"`
		ScopeClaim  string `yaml:"scopeClaim"`
		TenantClaim string `yaml:"tenantClaim"`
	} `yaml:"auth"`
	MultiTenant bool                    `yaml:"multiTenant"`
	Access      string                  `yaml:"access"`
	Sources     map[string]sourceType   `yaml:"sources"`
	Directory   string                  `yaml:"directory"`
	Tenant      string                  `yaml:"tenant"`
	Retention   duration                `yaml:"retention"`
	Language    string                  `yaml:"language"`
	Channels    map[string]channelEntry `yaml:"channels"`
	Categories  []category              `yaml:"catalog"`

	path string
}

// Error lists every mistake that was found in a file or in the environment.
type Error struct {
	Mistakes []string
}

// Error gives one mistake a line.
func (e *Error) Error() string { return strings.Join(e.Mistakes, "\n") }

// Load reads the file at path. Its error is an [*Error].
func Load(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, &Error{[]string{err.Error() + "; `belfry init` writes a starter file"}}
	}
	f := &File{path: path}
	// The library reads a byte-order mark, UTF-16 and any line ending.
	if err := yaml.Load(text, f, yaml.WithKnownFields()); err != nil {
		return nil, &Error{describe(path, err)}
	}
	f.Listen = cmp.Or(f.Listen, "127.0.0.1:8080")
	return f, nil
}

// rewordings put the library's messages in terms of the file instead of Go's types.
var rewordings = []struct {
	pattern *regexp.Regexp
	as      string
}{
	{regexp.MustCompile(`^field (.*?) not found in type .*`), `unknown key "$1"`},
	{regexp.MustCompile(`^cannot construct !!map into string`), `must be text; put quotes round a template that starts with {{`},
	{regexp.MustCompile(`^cannot construct .* into string`), `must be text`},
	{regexp.MustCompile(`^cannot construct .* into bool`), `must be true or false`},
	{regexp.MustCompile(`^cannot construct .* into int`), `must be a whole number, with no quotes`},
	{regexp.MustCompile(`^cannot construct .* into float64`), `must be a number, with no quotes`},
	{regexp.MustCompile(`^cannot construct .* into \[\].*`), `must be a list`},
	{regexp.MustCompile(`^cannot construct .* into .*`), `must be keys and values`},
	{regexp.MustCompile(`^did not find expected key`), `$0; check the indentation, and put quotes round a template that starts with {{`},
	{regexp.MustCompile(`^found character that cannot start any token`), "$0; indent with spaces, not tabs, and put quotes round text that starts with @, % or `; delete any line of ``` that was pasted with the text"},
	{regexp.MustCompile(`^(mapping values are not allowed|did not find expected <document start>).*`), `$0; check the indentation, and that an ordinary space follows the colon of this key and the one before`},
	{regexp.MustCompile(`^no documents in stream`), `the file is empty`},
	{regexp.MustCompile(`.*(UTF-8|Unicode|control characters).*`), `$0; save the file as UTF-8`},
}

func describe(path string, err error) (mistakes []string) {
	var list []*yaml.LoadError
	if several, ok := errors.AsType[*yaml.LoadErrors](err); ok {
		list = several.Errors
	} else if one, ok := errors.AsType[*yaml.LoadError](err); ok {
		list = append(list, one)
	} else {
		return []string{path + ": " + err.Error()}
	}
	for _, e := range list {
		place, message := path, strings.TrimPrefix(e.Message, "yaml: ")
		if e.Mark.Line > 0 {
			place += ":" + strconv.Itoa(e.Mark.Line)
		}
		for _, r := range rewordings {
			message = r.pattern.ReplaceAllString(message, r.as)
		}
		mistakes = append(mistakes, place+": "+message)
	}
	return mistakes
}

// duration is what [time.ParseDuration] reads, or whole days.
type duration time.Duration

func (d *duration) UnmarshalYAML(node *yaml.Node) error {
	parsed, err := time.ParseDuration(node.Value)
	if days, ok := strings.CutSuffix(node.Value, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16) // 65,535 days still fit a Duration
		parsed = time.Duration(n) * 24 * time.Hour
	}
	if err != nil {
		return fmt.Errorf("%q is not a duration, such as 30s, 15m, 1h30m or 90d", node.Value)
	}
	*d = duration(parsed)
	return nil
}

// choose returns the option that node names.
func choose[T any](node *yaml.Node, options map[string]T) (T, error) {
	option, ok := options[node.Value]
	if !ok {
		return option, fmt.Errorf("%q is not one of %s", node.Value, strings.Join(slices.Sorted(maps.Keys(options)), ", "))
	}
	return option, nil
}
