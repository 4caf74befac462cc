package config

import (
	"context"
	"maps"
	"slices"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/cmd/belfry/internal/application"
)

// sourceType holds the URLs at which the application answers for one kind of record.
type sourceType struct {
	// Readers may also be [Everyone].
	Readers  string `yaml:"readers"`
	Describe string `yaml:"describe"`
	Members  string `yaml:"members"`
}

// AsksAboutRecords reports whether listing an inbox, or what a user follows, calls the application.
func (f *File) AsksAboutRecords() bool {
	return isURL(f.Access) || f.anySource(func(s sourceType) bool { return isURL(s.Readers) || isURL(s.Describe) })
}

func (f *File) asksApplication() bool {
	return f.AsksAboutRecords() || f.Directory != "" || f.asksAboutTenants() || f.anySource(func(s sourceType) bool { return isURL(s.Members) })
}

func (f *File) anySource(test func(sourceType) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.Sources)), test)
}

func isURL(text string) bool { return webScheme(text) != "" }

// addAccess leaves Access unset if the file has only readers, so that a type which was forgotten fails by name.
func (b *builder) addAccess(config *belfry.Config, client *application.Client) {
	switch f := b.file; {
	case isURL(f.Access):
		config.Access = client.Access(f.Access)
	case f.Access == Everyone:
		config.Access = belfry.EveryoneMayRead
	default:
		b.when(f.Access != "" || !f.anySource(func(s sourceType) bool { return s.Readers != "" }),
			"access is %q; it must be the URL at which your application says who may read a record, or %q if no record is private; "+
				"leave it out only if sources has readers", f.Access, Everyone)
	}
}

func (b *builder) addSources(config *belfry.Config, client *application.Client) {
	sources := make(map[string]catalog.SourceType)
	for _, name := range slices.Sorted(maps.Keys(b.file.Sources)) {
		b.within = "sources." + name + ": "
		urls := b.file.Sources[name]
		at := func(key, url string) application.Source {
			b.when(!isURL(url), "%s must be an http or https URL", key)
			return application.Source{Client: client, Type: name, Endpoint: url}
		}
		b.when(urls == sourceType{}, "it needs readers, describe or members")
		var source catalog.SourceType
		if urls.Readers == Everyone {
			source.Readers = everyoneReads
		} else if urls.Readers != "" {
			source.Readers = at("readers", urls.Readers).Readers
		}
		if urls.Describe != "" {
			source.Describe = at("describe", urls.Describe).Describe
			b.when(urls.Readers == "" && b.file.Access == "", "describe needs readers, since a record is named only to those who may read it")
		}
		if urls.Members != "" {
			source.Members = at("members", urls.Members).Members
		}
		sources[name] = source
	}
	b.within = ""
	config.Parts = []catalog.Part{{Sources: sources}}
}

func everyoneReads(_ context.Context, sourceIDs, userIDs []string) ([]catalog.Reader, error) {
	readers := make([]catalog.Reader, len(sourceIDs))
	for i, id := range sourceIDs {
		readers[i] = catalog.Reader{SourceID: id, UserID: userIDs[i]}
	}
	return readers, nil
}
