package consumer

import (
	"hash/maphash"
	"slices"

	"github.com/kilnhost/kiln/internal/driver"
)

// streamName is a tenant's stream.
type streamName struct{ tenant, name string }

// directory says which readers a piece of news concerns. It is not safe for concurrent use.
type directory struct {
	streams map[streamName]*followed
	// incarnations has those of the streams that a reader has inspected.
	incarnations map[string]*followed
	readers      int
	// polled counts the readers of streams in Redis and Kafka, by whether their stream is bound.
	polled map[bool]int
	seed   maphash.Seed
}

// followed is a stream that has readers.
type followed struct {
	incarnation string
	// id and appended are from the last scan.
	id, appended int64
	groups       map[string]*followedGroup
}

type followedGroup struct {
	// readers has one element, except for the moment in which a group passes from one plugin to another.
	readers []*reader
	// state is a hash of the group's state at the last scan.
	state uint64
}

func newDirectory() *directory {
	return &directory{
		streams: map[streamName]*followed{}, incarnations: map[string]*followed{}, polled: map[bool]int{}, seed: maphash.MakeSeed(),
	}
}

func (d *directory) add(r *reader) {
	s := d.streams[r.stream]
	if s == nil {
		s = &followed{groups: map[string]*followedGroup{}}
		d.streams[r.stream] = s
	}
	g := s.groups[r.trigger.Group]
	if g == nil {
		g = &followedGroup{}
		s.groups[r.trigger.Group] = g
	}
	g.readers = append(g.readers, r)
	r.listed = true
	d.readers++
}

func (d *directory) remove(r *reader) {
	d.setSource(r, source{})
	r.listed = false
	d.readers--
	s := d.streams[r.stream]
	g := s.groups[r.trigger.Group]
	g.readers = slices.DeleteFunc(g.readers, func(other *reader) bool { return other == r })
	if len(g.readers) == 0 {
		delete(s.groups, r.trigger.Group)
	}
	if len(s.groups) == 0 {
		delete(d.streams, r.stream)
		delete(d.incarnations, s.incarnation)
	}
}

// source is what a reader last found its stream to be.
type source struct {
	incarnation   string
	remote, bound bool
}

func (d *directory) setSource(r *reader, now source) {
	if r.source.remote {
		d.polled[r.source.bound]--
	}
	if now.remote {
		d.polled[now.bound]++
	}
	r.source = now
}

// learn notes what a reader has found its stream to be. It reports whether the incarnation is news to the
// reader, which may then have missed signals about it.
func (d *directory) learn(r *reader, found source) (news bool) {
	if !r.listed || r.source == found {
		return false
	}
	d.setSource(r, found)
	s := d.streams[r.stream]
	delete(d.incarnations, s.incarnation)
	s.incarnation, d.incarnations[found.incarnation] = found.incarnation, s
	return true
}

// all returns the readers of a stream, which may be nil.
func (s *followed) all() (readers []*reader) {
	if s == nil {
		return nil
	}
	for _, g := range s.groups {
		readers = append(readers, g.readers...)
	}
	return readers
}

// scanned notes a row of the scan, and returns the readers for which it differs from the last.
func (d *directory) scanned(mark *driver.GroupMark) (readers []*reader) {
	s := d.streams[streamName{mark.Tenant, mark.Stream}]
	if s == nil {
		return nil
	}
	streamChanged := s.id != mark.StreamID || s.appended != mark.Appended
	s.id, s.appended = mark.StreamID, mark.Appended
	if g := s.groups[mark.Group]; g != nil {
		state := maphash.Bytes(d.seed, mark.State)
		if state != g.state {
			readers = slices.Clone(g.readers)
		}
		g.state = state
	}
	if streamChanged {
		return s.all()
	}
	return readers
}
