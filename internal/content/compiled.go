package content

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"text/template"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/internal/locale"
)

// compiled is a template that is ready to run.
type compiled struct {
	template  *template.Template
	language  language.Tag
	direction locale.Direction
	field     field
	markdown  bool
	// skeleton is the last that a Markdown template gave.
	skeleton atomic.Pointer[skeleton]
	// plain is set if it only puts fields between texts, as most do. Filling those
	// in needs no reflection, which is the larger part of the cost of rendering.
	plain []piece
	// idle holds instances, since making one costs more than running it.
	idle sync.Pool
}

// instance is a copy of a template whose functions spend a budget of their own.
// text/template has no other way to give functions the state of one execution.
type instance struct {
	template *template.Template
	budget   budget
	out      *output
}

func (c *compiled) execute(out *output, e *Fields, b *budget) error {
	in, ok := c.idle.Get().(*instance)
	if !ok {
		clone, err := c.template.Clone()
		if err != nil {
			return err
		}
		in = new(instance)
		in.template = clone.Funcs(functions(c.language, &in.budget, func(v any) error { return in.out.print(v) }))
	}
	defer c.idle.Put(in)

	in.budget, in.out = budget{steps: b.steps}, out
	err := in.template.Execute(out, e)
	b.steps, in.out = in.budget.steps, nil
	for _, limit := range []error{errTooMuchWork, errTooDeep} {
		if errors.Is(err, limit) { // where it ran out says little about why
			return fmt.Errorf("template: %s: %w", c.template.Name(), limit)
		}
	}
	return err
}
