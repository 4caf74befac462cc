package config

import (
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/belfry/belfry/catalog"
)

type category struct {
	Key          string                   `yaml:"key"`
	Name         string                   `yaml:"name"`
	Description  string                   `yaml:"description"`
	Translations map[string]catalog.Label `yaml:"translations"`
	Channels     []string                 `yaml:"channels"`
	OptIn        []string                 `yaml:"optIn"`
	Required     bool                     `yaml:"required"`
	Timing       map[string]timing        `yaml:"timing"`
	Events       []eventType              `yaml:"events"`
}

type timing struct {
	Delay      duration `yaml:"delay"`
	Window     duration `yaml:"window"`
	UnlessRead bool     `yaml:"unlessRead"`
}

type eventType struct {
	Key              string            `yaml:"key"`
	Text             text              `yaml:",inline"`
	Translations     map[string]text   `yaml:"translations"`
	Markdown         bool              `yaml:"markdown"`
	Expose           []string          `yaml:"expose"`
	Expires          duration          `yaml:"expires"`
	Sensitive        bool              `yaml:"sensitive"`
	NotifyActor      bool              `yaml:"notifyActor"`
	Audience         audience          `yaml:"audience"`
	CategoryByReason map[string]string `yaml:"categoryByReason"`
	Example          example           `yaml:"example"`
}

type text struct {
	Title      string           `yaml:"title"`
	Body       string           `yaml:"body"`
	URL        string           `yaml:"url"`
	SourceName string           `yaml:"sourceName"`
	Actions    []catalog.Action `yaml:"actions"`
	ByReason   map[string]text  `yaml:"byReason"`
}

type audience catalog.Audience

func (a *audience) UnmarshalYAML(node *yaml.Node) error {
	chosen, err := choose(node, map[string]catalog.Audience{
		"sourceReaders": catalog.SourceReaders, "parentReaders": catalog.ParentReaders,
		"hintedReaders": catalog.HintedReaders, "hintedOnly": catalog.HintedOnly,
	})
	*a = audience(chosen)
	return err
}

// example stands for data that arrives as JSON, where a date is text, and so is every key.
type example map[string]any

func (e *example) UnmarshalYAML(node *yaml.Node) error {
	keepAsText(node)
	return node.Load((*map[string]any)(e))
}

func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if tag := child.ShortTag(); child.Kind == yaml.ScalarNode && tag != "!!merge" && (isKey || tag == "!!timestamp") {
			child.SetString(child.Value)
		}
		keepAsText(child)
	}
}

// Catalog returns the file's categories and event types.
func (f *File) Catalog() catalog.Catalog {
	var all catalog.Catalog
	for _, c := range f.Categories {
		category := catalog.Category{
			Key: c.Key, Name: c.Name, Description: c.Description, Translations: c.Translations,
			Channels: c.Channels, OptIn: c.OptIn, Required: c.Required, Timing: make(map[string]catalog.Timing),
		}
		for name, t := range c.Timing {
			category.Timing[name] = catalog.Timing{Delay: time.Duration(t.Delay), Window: time.Duration(t.Window), UnlessRead: t.UnlessRead}
		}
		for _, e := range c.Events {
			category.Events = append(category.Events, e.convert())
		}
		all = append(all, category)
	}
	return all
}

func (e eventType) convert() catalog.EventType {
	return catalog.EventType{
		Key: e.Key, Title: e.Text.Title, Body: e.Text.Body, URL: e.Text.URL, SourceName: e.Text.SourceName, Actions: e.Text.Actions,
		ByReason: convertTexts(e.Text.ByReason), Translations: convertTexts(e.Translations), Markdown: e.Markdown, Expose: e.Expose,
		Expires: time.Duration(e.Expires), Sensitive: e.Sensitive,
		NotifyActor: e.NotifyActor, Audience: catalog.Audience(e.Audience), CategoryByReason: e.CategoryByReason, Example: e.Example,
	}
}

func convertTexts(texts map[string]text) map[string]catalog.Text {
	if len(texts) == 0 {
		return nil
	}
	converted := make(map[string]catalog.Text)
	for key, t := range texts {
		converted[key] = catalog.Text{Title: t.Title, Body: t.Body, URL: t.URL, SourceName: t.SourceName, Actions: t.Actions, ByReason: convertTexts(t.ByReason)}
	}
	return converted
}
