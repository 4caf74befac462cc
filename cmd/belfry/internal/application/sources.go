package application

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/catalog"
)

const (
	// pairsPerCall is half of usersPerCall, since a pair is two ids.
	pairsPerCall = usersPerCall / 2
	// callsAtOnce lets a batch of some forty calls, which share one deadline, finish with a slow application.
	callsAtOnce = 4
)

type pair struct {
	SourceID string `json:"sourceId"`
	UserID   string `json:"userId"`
}

// Source asks about one type of source. Each method is a callback of [catalog.SourceType], at one endpoint.
type Source struct {
	Client         *Client
	Type, Endpoint string
}

// Readers asks who may read which records. If one of its calls fails, there is no answer at all.
func (s Source) Readers(ctx context.Context, sourceIDs, userIDs []string) ([]catalog.Reader, error) {
	pairs := make([]pair, len(sourceIDs))
	for i, id := range sourceIDs {
		pairs[i] = pair{id, userIDs[i]}
	}
	parts := slices.Collect(slices.Chunk(pairs, pairsPerCall))
	answers := make([][]catalog.Reader, len(parts))
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(callsAtOnce)
	for i, part := range parts {
		calls.Go(func() (err error) {
			answers[i], err = s.readers(ctx, part)
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(answers...), nil
}

func (s Source) readers(ctx context.Context, pairs []pair) ([]catalog.Reader, error) {
	var reply struct {
		Allowed []pair `json:"allowed"`
	}
	if err := s.Client.ask(ctx, s.Endpoint, question{Type: "readers", SourceType: s.Type, Pairs: pairs}, &reply); err != nil {
		return nil, err
	}
	if reply.Allowed == nil {
		return nil, noList("allowed")
	}
	readers := make([]catalog.Reader, len(reply.Allowed))
	for i, p := range reply.Allowed {
		// Half a pair would match nothing, and so pass for a refusal.
		if p.SourceID == "" || p.UserID == "" {
			return nil, fmt.Errorf("the application's reply needs both sourceId and userId in allowed[%d]", i)
		}
		readers[i] = catalog.Reader(p)
	}
	return readers, nil
}

// Describe asks for the names and links of records. They are those of one page, and so fit one call.
func (s Source) Describe(ctx context.Context, sourceIDs []string) (map[string]catalog.Record, error) {
	var reply struct {
		Records []struct {
			ID   string `json:"id"`
			Name string `json:"name"`
			URL  string `json:"url"`
		} `json:"records"`
	}
	if err := s.Client.ask(ctx, s.Endpoint, question{Type: "describe", SourceType: s.Type, SourceIDs: sourceIDs}, &reply); err != nil {
		return nil, err
	}
	if reply.Records == nil {
		return nil, noList("records")
	}
	records := make(map[string]catalog.Record, len(reply.Records))
	for i, record := range reply.Records {
		if record.ID == "" {
			return nil, fmt.Errorf("the application's reply has no records[%d].id", i)
		}
		records[record.ID] = catalog.Record{Name: record.Name, URL: record.URL}
	}
	return records, nil
}

// Members asks for one page of a group.
func (s Source) Members(ctx context.Context, sourceID, cursor string) (userIDs []string, next string, err error) {
	var reply struct {
		UserIDs []string `json:"userIds"`
		Next    string   `json:"next"`
	}
	if err := s.Client.ask(ctx, s.Endpoint, question{Type: "members", SourceType: s.Type, SourceID: sourceID, Cursor: &cursor}, &reply); err != nil {
		return nil, "", err
	}
	if reply.UserIDs == nil {
		return nil, "", noList("userIds")
	}
	return reply.UserIDs, reply.Next, nil
}
