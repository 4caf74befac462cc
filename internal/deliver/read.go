package deliver

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

// read gives each message the members that it still has, and withholds those
// that Belfry's own tables now speak against.
func (l *lane) read(ctx context.Context, b *batch) error {
	return queue.Tx(ctx, l.Pool, func(ctx context.Context, q *db.Queries) error {
		contents, err := readContents(ctx, q, b.messages)
		if err != nil {
			return err
		}
		if err := l.readMembers(ctx, q, b, contents); err != nil {
			return err
		}
		return readMutes(ctx, q, b.messages)
	})
}

// reread is for messages whose host took long to answer. It returns them as a
// batch of the present, with the members that may still go and their answers.
func (l *lane) reread(ctx context.Context, stale *batch, messages []*message) (*batch, error) {
	b := &batch{lease: stale.lease, messages: messages}
	before := make([]map[int64]*member, len(messages))
	for i, m := range messages {
		b.settings.Want(m.TenantID, m.UserID)
		before[i] = make(map[int64]*member, len(m.members))
		for _, member := range m.members {
			before[i][member.EventID] = member
		}
		m.members = nil
	}
	err := queue.Tx(ctx, l.Pool, func(ctx context.Context, q *db.Queries) (err error) {
		if b.now, err = q.Now(ctx); err != nil {
			return err
		}
		return b.settings.Load(ctx, q)
	})
	if err == nil {
		err = l.read(ctx, b)
	}
	for i, m := range messages {
		for _, member := range m.members {
			old := before[i][member.EventID] // a message only ever loses members
			member.access, member.withheld = old.access, cmp.Or(old.withheld, member.withheld)
		}
	}
	return b, err
}

func readContents(ctx context.Context, q *db.Queries, messages []*message) (map[int64]*eventContent, error) {
	contents := make(map[int64]*eventContent)
	var read db.GetContentsParams
	for _, m := range messages {
		for _, id := range m.EventIDs {
			if _, ok := contents[id]; !ok {
				contents[id] = nil
				read.TenantIDs, read.EventIDs = append(read.TenantIDs, m.TenantID), append(read.EventIDs, id)
			}
		}
	}
	rows, err := q.GetContents(ctx, read)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		parents, parentsErr := input.DecodeList[contract.Source](row.Parents)
		texts, textsErr := content.DecodeTexts(row.Texts)
		if err := cmp.Or(parentsErr, textsErr); err != nil {
			return nil, fmt.Errorf("read event %d: %w", row.EventID, err)
		}
		row.Texts = ""
		contents[row.EventID] = &eventContent{row, append([]contract.Source{{Type: row.SourceType, ID: row.SourceID}}, parents...), texts}
	}
	return contents, nil
}

func (l *lane) readMembers(ctx context.Context, q *db.Queries, b *batch, contents map[int64]*eventContent) error {
	read := db.GetMembersParams{Channel: l.name, UnlessRead: []string{}}
	for _, category := range l.Catalog.Categories {
		if category.Timing[l.name].UnlessRead {
			read.UnlessRead = append(read.UnlessRead, category.Key)
		}
	}
	var owners []*message
	for _, m := range b.messages {
		for _, id := range m.EventIDs {
			owners = append(owners, m)
			read.TenantIDs, read.EventIDs = append(read.TenantIDs, m.TenantID), append(read.EventIDs, id)
			read.UserIDs, read.Addresses = append(read.UserIDs, m.UserID), append(read.Addresses, m.Address)
		}
	}
	rows, err := q.GetMembers(ctx, read)
	for _, row := range rows {
		m := owners[row.Position-1]
		member := &member{eventContent: contents[read.EventIDs[row.Position-1]], reason: row.Reason, hinted: row.Hinted}
		if member.eventContent == nil {
			continue // deleted since the contents were read
		}
		if m.toUser() {
			member.category = l.category(row.Category)
			member.withheld = b.settings.Of(m.TenantID, m.UserID).Blocks(member.category, l.name)
			if row.AlreadyRead {
				member.withheld = cmp.Or(member.withheld, contract.CodeAlreadyRead)
			}
		}
		if row.Recalled && m.Attempts > 0 { // a cancel came too late for an attempt, which then failed
			member.withheld = contract.CodeCancelled
		}
		m.members = append(m.members, member)
	}
	return err
}

// readMutes withholds the members whose nearest source with a subscription is muted.
func readMutes(ctx context.Context, q *db.Queries, messages []*message) error {
	type subscription struct {
		tenant, user string
		source       contract.Source
	}
	following := func(visit func(*message, *member)) {
		for _, m := range messages {
			for _, member := range m.members {
				if m.toUser() && !member.hinted && member.withheld == "" {
					visit(m, member)
				}
			}
		}
	}

	var read db.GetMutesParams
	positions := make(map[subscription]int32)
	following(func(m *message, member *member) {
		for _, source := range member.sources {
			if key := (subscription{m.TenantID, m.UserID, source}); positions[key] == 0 {
				read.TenantIDs, read.UserIDs = append(read.TenantIDs, m.TenantID), append(read.UserIDs, m.UserID)
				read.SourceTypes, read.SourceIDs = append(read.SourceTypes, source.Type), append(read.SourceIDs, source.ID)
				positions[key] = int32(len(read.UserIDs))
			}
		}
	})
	if len(positions) == 0 {
		return nil
	}
	rows, err := q.GetMutes(ctx, read)
	muted := make(map[int32]bool, len(rows))
	for _, row := range rows {
		muted[row.Position] = row.Muted
	}
	following(func(m *message, member *member) {
		for _, source := range member.sources {
			if isMuted, exists := muted[positions[subscription{m.TenantID, m.UserID, source}]]; exists {
				if isMuted {
					member.withheld = contract.CodeMuted
				}
				return
			}
		}
	})
	return err
}
