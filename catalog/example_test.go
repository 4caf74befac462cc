package catalog_test

import (
	"context"
	"fmt"
	"log"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testexample"
)

// An event type puts an event into words, in each reader's language.
func ExampleEventType() {
	uploaded := catalog.EventType{
		Key:   "files.uploaded",
		Title: `{{.Actor.Name}} added {{plural .Data.count "one" "# file" "other" "# files"}} to {{default "your drive" .Data.folder}}`,
		Translations: map[string]catalog.Text{
			"de": {Title: `{{.Actor.Name}} hat {{plural .Data.count "one" "# Datei" "other" "# Dateien"}} hochgeladen`},
		},
	}

	pool, done := testexample.Pool()
	defer done()
	notifications := testexample.Module(pool, catalog.Category{Key: "files", Events: []catalog.EventType{uploaded}})
	operator := host.WithPrincipal(context.Background(), host.Principal{Scopes: []string{contract.ScopeOperate}})
	for _, locale := range []string{"en", "de-CH"} {
		preview, err := notifications.PreviewNotification(operator, pool, contract.PreviewInput{
			EventType: uploaded.Key, Locale: locale,
			Payload: []byte(`{"actor": {"id": "ada", "name": "Ada"}, "data": {"count": 3}}`),
		})
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(preview.Title)
	}
	// Output:
	// Ada added 3 files to your drive
	// Ada hat 3 Dateien hochgeladen
}
