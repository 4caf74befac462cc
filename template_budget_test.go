package belfry_test

import (
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestARunawayTemplateFailsOnlyItsEvent(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithTypes(catalog.EventType{
		Key: "task.compared", Title: "{{range $a := .Data.ids}}{{range $b := $.Data.ids}}{{if lt $a $b}}!{{end}}{{end}}{{end}}",
	}))
	runaway := testhost.Raw(`{"recipients":[{"userId":"bob"}],"data":{"ids":[` + strings.Repeat("123456,", 22_000) + `123456]}}`)
	runaway.EventType = "task.compared"
	h.Log(testhost.Event("1", "before", "bob"))
	id := h.Log(runaway)
	h.Log(testhost.Event("1", "after", "bob"))

	start := time.Now()
	h.Drain()
	t.Log("the batch took", time.Since(start))
	h.RequireInbox("bob", "after", "before")
	if message := h.RequireStatus(id, contract.EventFailed, contract.CodeTemplateFailed).ErrorMessage; !strings.Contains(message, "too many steps") {
		t.Errorf("the error %q does not say why", message)
	}
}
