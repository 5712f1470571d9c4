package rules

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// Owns reports whether a partition still has the epoch, under a member whose lease has not ended.
func Owns(g *driver.Group, partition int, epoch int64, now time.Time) bool {
	if partition < 0 || partition >= len(g.Places) {
		return false
	}
	place := g.Places[partition]
	return place.Epoch == epoch && g.Members[place.Owner].After(now)
}

// Join extends a member's lease and moves it toward its even share of the partitions. A member only
// ever takes partitions that have no owner, and gives up its own, so a partition changes hands between
// two batches. It keeps those that are busy, and Join returns the ones of them that it should let go.
func Join(g *driver.Group, member string, lease time.Duration, busy []int, now time.Time) (surplus []int) {
	for name, until := range g.Members {
		if !until.After(now) {
			Leave(g, name)
		}
	}
	if g.Members == nil {
		g.Members = map[string]time.Time{}
	}
	g.Members[member] = now.Add(lease)

	owned := map[string]int{}
	for _, place := range g.Places {
		owned[place.Owner]++
	}
	// The odd partitions stay with those who have most, so that as few as possible move.
	ranked := slices.SortedFunc(maps.Keys(g.Members), func(a, b string) int { return cmp.Or(owned[b]-owned[a], cmp.Compare(a, b)) })
	share := len(g.Places) / len(ranked)
	if slices.Index(ranked, member) < len(g.Places)%len(ranked) {
		share++
	}
	excess := owned[member] - share
	for partition := range g.Places {
		switch place := &g.Places[partition]; {
		case excess < 0 && place.Owner == "":
			place.Owner, place.Epoch = member, driver.NewToken()
			excess++
		case excess > 0 && place.Owner == member && !slices.Contains(busy, partition):
			place.Owner, place.Epoch = "", 0
			excess--
		}
	}
	for partition, place := range g.Places {
		if len(surplus) < excess && place.Owner == member {
			surplus = append(surplus, partition)
		}
	}
	return surplus
}

// Leave removes a member and frees its partitions.
func Leave(g *driver.Group, member string) {
	delete(g.Members, member)
	for partition := range g.Places {
		if place := &g.Places[partition]; place.Owner == member {
			place.Owner, place.Epoch = "", 0
		}
	}
}
