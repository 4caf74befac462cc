package email

import (
	"bytes"
	"cmp"
	_ "embed" // for the default layouts
	"fmt"
	htmltemplate "html/template"
	"io"
	"mime/quotedprintable"
	"strings"
	texttemplate "text/template"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/outline"
)

// maxBytes bounds both parts together, as they are sent. Gmail clips a message
// at about 102 KB, and would hide the unsubscribe link at its foot.
const maxBytes = 95_000

var limits = outline.Limits{Text: maxBytes / 2, Items: 50, Excerpt: 280}

var (
	//go:embed layout.html
	htmlLayout string
	//go:embed layout.txt
	textLayout string

	defaultHTML = htmltemplate.Must(htmltemplate.New("layout.html").Parse(htmlLayout))
	defaultText = texttemplate.Must(texttemplate.New("layout.txt").Parse(textLayout))
)

// Content is a message as its reader sees it.
type Content struct{ Subject, HTML, Text string }

// Render returns what Send would send, with no I/O. It shortens m until the
// result is small enough that Gmail does not clip it, whatever the layout.
func (a *Adapter) Render(m channel.Message) (Content, error) {
	words := a.stringsFor(m.Locale)
	var failure error
	content, err := outline.Fit(m.Items, limits, func(o outline.Outline) (Content, bool) {
		content, err := a.execute(a.view(m, words, o))
		failure = cmp.Or(failure, err)
		return content, encodedSize(content.HTML)+encodedSize(content.Text) <= maxBytes
	})
	content.Subject = cmp.Or(a.sourceSubject(m), content.Subject)
	return content, cmp.Or(err, failure)
}

// Preview returns the HTML part of [Adapter.Render].
func (a *Adapter) Preview(m channel.Message) (contentType string, body []byte, err error) {
	content, err := a.Render(m)
	return "text/html; charset=utf-8", []byte(content.HTML), err
}

func (a *Adapter) execute(v View) (Content, error) {
	var html, text strings.Builder
	if err := a.config.HTML.Execute(&html, v); err != nil {
		return Content{}, fmt.Errorf("execute Config.HTML: %w", err)
	}
	if err := a.config.Text.Execute(&text, v); err != nil {
		return Content{}, fmt.Errorf("execute Config.Text: %w", err)
	}
	return Content{Subject: v.Subject, HTML: html.String(), Text: text.String()}, nil
}

// encodedSize measures a part as quoted-printable, which triples all but ASCII.
func encodedSize(part string) int {
	var encoded bytes.Buffer
	w := quotedprintable.NewWriter(&encoded)
	_, _ = io.WriteString(w, part) // a buffer takes everything
	_ = w.Close()
	return encoded.Len()
}
