package main

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

func TestEachStatementOfAPipelineCounts(t *testing.T) {
	t.Parallel()
	for want, messages := range [][]pgproto3.FrontendMessage{
		0: {&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": "ada"}}},
		1: {&pgproto3.Query{String: "BEGIN"}},
		2: {&pgproto3.Parse{Query: "SELECT 1"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{}},
	} {
		var sent []byte
		for _, message := range messages {
			sent, _ = message.Encode(sent)
		}
		if got := statementsIn(sent); got != int64(want) {
			t.Errorf("counted %d in %q, want %d", got, sent, want)
		}
	}
}

func TestARatioHasItsRangeOverTheRounds(t *testing.T) {
	t.Parallel()
	var b bench
	b.reportRuns("a rate", number, results{belfryVariant: {{"x": 30}, {"x": 40}, {"x": 100}}, riverVariant: {{"x": 10}, {"x": 20}, {"x": 25}}}, "x")
	if got := b.rows[0]; got.toRiver != "2.00× (2.00 to 4.00)" || got.toBare != "" {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyACommandWhoseWorkIsTheDataMayGrowWithIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		command       string
		before, after float64
		want          string
	}{
		{"listNotifications", 100e-6, 250e-6, met},
		{"listNotifications", 1e-3, 3.5e-3, missed},
		{"markAllNotifications", 1e-3, 14e-3, met},
		{"markAllNotifications", 1e-3, 16e-3, missed},
	} {
		if got := allowanceOf(c.command).judge([]change{{before: c.before, after: c.after}}); got.outcome != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
