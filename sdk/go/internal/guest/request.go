package guest

import (
	"context"
	"iter"
	"math"
)

// Do makes a request of the host unless ctx has ended.
func Do(ctx context.Context, request func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return request()
}

// Ask is [Do] for a request with an answer.
func Ask[T any](ctx context.Context, request func() (T, error)) (T, error) {
	if err := ctx.Err(); err != nil {
		var zero T
		return zero, err
	}
	return request()
}

// Count narrows n without wrapping, so that the host refuses what is out of range.
func Count(n int) int32 { return int32(max(min(n, math.MaxInt32), math.MinInt32)) }

// Pages yields the items of a list that is paged by cursor. An error is the last thing yielded.
func Pages[T any](page func(cursor string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := ""; ; {
			items, next, err := page(cursor)
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = next; cursor == "" {
				return
			}
		}
	}
}
