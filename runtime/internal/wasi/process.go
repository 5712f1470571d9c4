package wasi

import (
	"crypto/rand"
	"slices"
)

// chunk is the most that is moved between two chances to stop the guest.
const chunk = 64 << 10

// randomCost is how many bytes could be copied in the time it takes to make a random one.
const randomCost = 16

func (s *State) random(args []uint64) error {
	b, err := s.span(args[0], args[1])
	if err != nil {
		return err
	}
	for part := range slices.Chunk(b, chunk) {
		if err := s.Guest.Charge(len(part) * randomCost); err != nil {
			return err
		}
		_, _ = rand.Read(part) // It never fails.
	}
	return nil
}

// putSizes reports how much room putStrings needs.
func (s *State) putSizes(list []string, countAt, sizeAt uint64) error {
	size := 0
	for _, item := range list {
		size += len(item) + 1
	}
	if err := s.Guest.Charge(size); err != nil {
		return err
	}
	if err := s.put32(countAt, len(list)); err != nil {
		return err
	}
	return s.put32(sizeAt, size)
}

// putStrings writes C strings and an array of pointers to them.
func (s *State) putStrings(list []string, pointersAt, textAt uint64) error {
	for i, item := range list {
		if err := s.Guest.Charge(len(item) + 1); err != nil {
			return err
		}
		text, err := s.span(textAt, uint64(len(item))+1)
		if err != nil {
			return err
		}
		text[copy(text, item)] = 0
		if err := s.put32(pointersAt+4*uint64(i), int(textAt)); err != nil {
			return err
		}
		textAt += uint64(len(text))
	}
	return nil
}
