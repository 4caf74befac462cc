package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/input"
)

type callCommand struct {
	Command string `arg:"" help:"One of the commands below."`
	Input   string `arg:"" optional:"" help:"Its input as JSON. It is {} unless set."`
	File    string `short:"f" placeholder:"FILE" help:"Read the input from a file, or from standard input for -."`
	User    string `short:"u" placeholder:"ID" help:"The user to act as, for a scope that ends in Self."`
	tenantFlag
}

// checksAccess holds the commands that show only what their user may read.
var checksAccess = []string{"listNotifications", "listNotificationGroups", "listNotificationSubscriptions", "exportNotificationUser"}

func (callCommand) Help() string {
	return `It prints the result as JSON. "belfry call COMMAND --help" shows a command's input.

  belfry call listNotifications '{"limit": 5}' --user bob
  belfry call addNotificationSubscriptions --file followers.json`
}

func (c callCommand) Run(ctx context.Context, s *session) error {
	row, ok := findCommand(c.Command)
	switch {
	case !ok:
		return usagef("there is no command %q", c.Command)
	case c.User == "" && slices.Contains(contract.UserScopes(), row.Scope):
		return usagef("%s acts for a user: add --user", c.Command)
	case c.User != "" && !slices.Contains(contract.UserScopes(), row.Scope):
		return usagef("%s does not act for a user, so --user would not narrow it", c.Command)
	case c.Input != "" && c.File != "":
		return usagef("give the input as an argument or with --file, not both")
	}
	body := []byte(c.Input)
	if c.File != "" {
		if err := s.readInput(c.File, func(text io.Reader) (err error) {
			body, err = io.ReadAll(text)
			return err
		}); err != nil {
			return err
		}
	}
	var erase contract.EraseUserInput
	if c.Command == "eraseNotificationUser" {
		if err := input.DecodeJSON(body, &erase); err != nil {
			return err
		}
	}
	o, err := s.operate(ctx, c.tenantFlag, needs{directory: erase.UserID != "", records: slices.Contains(checksAccess, c.Command)})
	if err != nil {
		return err
	}
	defer o.pool.Close()
	if o.file == nil {
		s.note("There is no %s, so this command sees no catalog and no channels.", defaultConfig)
		if erase.UserID != "" && erase.Aliases == nil {
			return errNoAliases
		}
	}

	all := o.Commands()
	command := all[slices.IndexFunc(all, func(command host.Command) bool { return command.Name == c.Command })]
	output, err := command.Call(o.as(ctx, command.Scope, c.User), o.pool, body)
	if err != nil {
		return err
	}
	return s.print(jsontext.Value(output), indent(output))
}

// errNoAliases keeps the erasure of a user from seeming complete when there is no directory to ask.
var errNoAliases = &contract.Error{
	Code: contract.CodeMissingRequiredField, Field: "aliases",
	Message: "is required with no " + defaultConfig + ", since no directory can be asked: list the user's email addresses, or give [] if there are none",
}

func findCommand(name string) (commands.Command, bool) {
	for _, c := range commands.Table {
		if c.Name == name {
			return c, true
		}
	}
	return commands.Command{}, false
}

// helpWithCommands adds the command table to the help of call, or describes the command that is named.
func helpWithCommands(options kong.HelpOptions, k *kong.Context) error {
	if selected := k.Selected(); selected == nil || selected.Name != "call" {
		return kong.DefaultHelpPrinter(options, k)
	}
	for _, arg := range k.Args {
		if c, ok := findCommand(arg); ok {
			_, err := fmt.Fprintf(k.Stdout, "%s %s.\nIts scope is %s. The JSON Schema of its input:\n\n%s\n",
				c.Name, c.Summary, c.Scope, indent(c.Schema(commands.InputSchema)))
			return err
		}
	}
	if err := kong.DefaultHelpPrinter(options, k); err != nil {
		return err
	}
	var list table
	for i, c := range commands.Table {
		if i == 0 || c.Scope != commands.Table[i-1].Scope {
			list.add()
			list.add("Commands of the scope " + c.Scope + ":")
		}
		list.add("  "+c.Name, c.Summary)
	}
	_, err := fmt.Fprintln(k.Stdout, list)
	return err
}
