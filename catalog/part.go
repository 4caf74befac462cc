package catalog

import "context"

// Part is what one module of an application brings: what it notifies about, and
// the answers that only it can give about its records.
type Part struct {
	// Catalog is merged with the other parts'. Categories with one Key become one, so two
	// modules can both file events under "activity". What both set must be the same.
	Catalog Catalog
	// Sources is by source type. Two parts cannot claim one type.
	Sources map[string]SourceType
}

// SourceType answers for one kind of record. Each function is optional. Each finds the
// tenant, and no user, in the principal of ctx, may be called from several goroutines, and
// may use the module's pool. An error means "ask again later".
type SourceType struct {
	// Readers says who may read which records now. The slices are parallel: may userIDs[i]
	// read sourceIDs[i]? It returns the pairs that may, so it returns none for a record that
	// is gone. It is asked at dispatch, before each send, and when an inbox is listed.
	Readers func(ctx context.Context, sourceIDs, userIDs []string) ([]Reader, error)
	// Describe names records, by id, for the list of what a user follows.
	// It is asked only about those that the user may read.
	Describe func(ctx context.Context, sourceIDs []string) (map[string]Record, error)
	// Members pages through a group, such as a role, a team or everybody. The first cursor
	// is empty, and an empty next ends it. Order and repeats do not matter. A page of
	// a few thousand is best.
	Members func(ctx context.Context, sourceID, cursor string) (userIDs []string, next string, err error)
}

// Reader says that a user may read a record.
type Reader struct{ SourceID, UserID string }

// Record is what to call a record, and the link to it.
type Record struct{ Name, URL string }
