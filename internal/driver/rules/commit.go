package rules

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// CommitTx is a transaction that can change everything in a [driver.Commit].
type CommitTx interface {
	KVTx
	SettleTx
	AppendTx
	// LockGroups locks the groups in the order given, fills in those that exist, and reads the clock.
	LockGroups(ctx context.Context, groups []*LockedGroup) (time.Time, error)
	StoreGroups(ctx context.Context, groups []*LockedGroup) error
	// ReadTurns returns the token that has the turn on each of the keys that has one. It locks nothing.
	ReadTurns(ctx context.Context, keys []driver.Key) (map[driver.Key]int64, error)
	// EndTurns ends every turn that one of the tokens has on one of the keys.
	EndTurns(ctx context.Context, keys []driver.Key, tokens []int64) error
}

// LockedGroup is a group with its stream's id.
type LockedGroup struct {
	Stream int64
	driver.Group
}

// batch is all that some commits touch, locked. Every transaction takes its locks in the order of
// these fields, and within each in sorted order.
type batch struct {
	jobs   lockedJobs
	groups []*LockedGroup
	keys   lockedKeys
	heads  lockedHeads

	groupsAt time.Time
	turns    map[driver.Key]int64
}

// Commit applies sets of changes in order. Each is checked against those before it, and stored whole
// or not at all.
func Commit(ctx context.Context, tx CommitTx, commits []*driver.Commit) ([]driver.Committed, error) {
	var b batch
	if err := b.lock(ctx, tx, commits); err != nil {
		return nil, err
	}
	results := make([]driver.Committed, len(commits))
	var jobs []driver.NewJob
	var tokens []int64
	for i, commit := range commits {
		var stored bool
		if results[i], stored = b.apply(commit); stored {
			jobs = append(jobs, commit.Jobs...)
			if commit.Turn != 0 {
				tokens = append(tokens, commit.Turn)
			}
		}
	}
	return results, b.store(ctx, tx, jobs, tokens)
}

func (b *batch) lock(ctx context.Context, tx CommitTx, commits []*driver.Commit) (err error) {
	var numbers []int64
	var keys []driver.Key
	var appends []driver.Append
	writes := 0
	for _, commit := range commits {
		for _, settlement := range commit.Settlements {
			numbers = append(numbers, settlement.Job)
		}
		for _, advance := range commit.Advances {
			b.groups = append(b.groups, groupOf(advance))
		}
		for _, read := range commit.Reads {
			keys = append(keys, read.Key)
		}
		for _, write := range commit.Writes {
			keys = append(keys, write.Key)
		}
		writes, appends = writes+len(commit.Writes), append(appends, commit.Appends...)
	}
	if len(numbers) > 0 {
		if b.jobs, err = lockJobs(ctx, tx, numbers); err != nil {
			return err
		}
	}
	if len(b.groups) > 0 {
		slices.SortFunc(b.groups, compareGroups)
		b.groups = slices.CompactFunc(b.groups, func(x, y *LockedGroup) bool { return compareGroups(x, y) == 0 })
		if b.groupsAt, err = tx.LockGroups(ctx, b.groups); err != nil {
			return err
		}
	}
	if len(keys) > 0 {
		if b.keys, err = lockKeys(ctx, tx, keys, writes); err != nil {
			return err
		}
		if b.turns, err = tx.ReadTurns(ctx, b.keys.sorted); err != nil {
			return err
		}
	}
	if len(appends) > 0 {
		b.heads, err = lockHeads(ctx, tx, appends)
	}
	return err
}

func groupOf(advance driver.Advance) *LockedGroup {
	return &LockedGroup{Stream: advance.Stream.ID, Group: driver.Group{Name: advance.Group}}
}

func compareGroups(a, b *LockedGroup) int {
	return cmp.Or(cmp.Compare(a.Stream, b.Stream), cmp.Compare(a.Name, b.Name))
}

func (b *batch) group(advance driver.Advance) *driver.Group {
	at, _ := slices.BinarySearchFunc(b.groups, groupOf(advance), compareGroups)
	return &b.groups[at].Group
}

// fence returns why a commit may not be stored, whatever it read.
func (b *batch) fence(commit *driver.Commit) error {
	for _, settlement := range commit.Settlements {
		if !b.jobs.holds(settlement.Receipt) {
			return driver.LeaseLost()
		}
	}
	for _, advance := range commit.Advances {
		if !Owns(b.group(advance), advance.Partition, advance.Epoch, b.groupsAt) {
			return driver.PartitionLost()
		}
	}
	for i := range commit.Appends {
		if b.heads.of(&commit.Appends[i]) == nil {
			return driver.NoStream(commit.Appends[i].Stream.Name)
		}
	}
	return nil
}

func (b *batch) apply(commit *driver.Commit) (result driver.Committed, stored bool) {
	if result.Refusal = b.fence(commit); result.Refusal != nil {
		return result, false
	}
	for _, read := range commit.Reads {
		if row := b.keys.row(read.Key); row.Version != read.Version || !row.ExpiresAt.Equal(read.ExpiresAt) {
			result.Conflicts = append(result.Conflicts, read.Key)
		}
	}
	for _, write := range commit.Writes {
		if token, ok := b.turns[write.Key]; ok && token != commit.Turn {
			result.Busy = append(result.Busy, write.Key)
		}
	}
	if len(result.Conflicts)+len(result.Busy) > 0 {
		return result, false
	}
	if result.Refusal = b.keys.writeAll(commit.Writes); result.Refusal != nil {
		return result, false
	}
	for _, settlement := range commit.Settlements {
		if b.jobs.holds(settlement.Receipt) {
			b.jobs.byNumber[settlement.Job].settle(settlement, b.jobs.now)
		}
	}
	for _, advance := range commit.Advances {
		if place := &b.group(advance).Places[advance.Partition]; advance.Next > place.Next {
			place.Next, place.Lost = advance.Next, place.Lost+advance.Lost
		}
	}
	for i := range commit.Appends {
		result.Offsets, result.Time = append(result.Offsets, b.heads.add(&commit.Appends[i])), b.heads.now
	}
	return result, true
}

func (b *batch) store(ctx context.Context, tx CommitTx, jobs []driver.NewJob, tokens []int64) error {
	if _, err := b.jobs.store(ctx, tx); err != nil {
		return err
	}
	if groups := slices.DeleteFunc(b.groups, func(g *LockedGroup) bool { return !g.Exists() }); len(groups) > 0 {
		if err := tx.StoreGroups(ctx, groups); err != nil {
			return err
		}
	}
	if len(b.keys.Rows) > 0 {
		if err := tx.StoreKeys(ctx, b.keys.Rows); err != nil {
			return err
		}
	}
	if len(tokens) > 0 {
		if err := tx.EndTurns(ctx, b.keys.sorted, tokens); err != nil {
			return err
		}
	}
	if len(b.heads.added) > 0 {
		if err := tx.InsertRecords(ctx, b.heads.all, b.heads.added); err != nil {
			return err
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	_, err := Enqueue(ctx, tx, jobs)
	return err
}
