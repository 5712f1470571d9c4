package pool

import (
	"container/list"
	"sync"
	"sync/atomic"
)

// Budget is the memory that all accounts and pools share. It is safe for concurrent use.
type Budget struct {
	total int64
	// smallestSlot is the least that a slot counts for, so that the budget also bounds their number.
	smallestSlot int64
	// slotBytes is the size of the busy slots.
	slotBytes atomic.Int64

	// mu guards the fields below, and all of the budget's owners, accounts, pools and slots.
	mu sync.Mutex
	// held is what accounts hold. Shedding is the part of it that belongs to work which has been told to stop.
	held, shedding int64
	// code is what loaded modules take.
	code  int64
	slots int

	idle      list.List // of *Slot, longest idle first
	idleBytes int64
	evicted   []Instance

	// owners has those that hold memory or wait for it, and weight is the sum of theirs.
	owners map[string]*owner
	weight int
	// waiting has the owners that have requests waiting.
	waiting map[*owner]struct{}
	// accountsSeen numbers accounts by age.
	accountsSeen uint64
	shedCount    int64
}

// NewBudget returns a budget of so many bytes, which has room for so many slots at most.
func NewBudget(bytes int64, slots int) *Budget {
	return &Budget{total: bytes, smallestSlot: bytes / int64(slots), owners: map[string]*owner{}, waiting: map[*owner]struct{}{}}
}

func (b *Budget) slotSize(bytes int64) int64 { return max(bytes, b.smallestSlot) }

// unlock releases the lock, and then destroys what was evicted under it.
func (b *Budget) unlock() {
	evicted := b.evicted
	b.evicted = nil
	b.mu.Unlock()
	for _, instance := range evicted {
		instance.Destroy()
	}
}

// settle follows every change: it serves those who wait, sheds work if it must, and evicts idle instances.
func (b *Budget) settle() {
	if len(b.waiting) > 0 {
		b.serveWaiting()
		b.breakStalls()
	}
	b.refillReserve()
	for b.held+b.code+b.idleBytes > b.total && b.idle.Len() > 0 {
		b.evict(b.idle.Front().Value.(*Slot))
	}
}

// AddCode counts compiled code that has been loaded, or with a negative size freed.
func (b *Budget) AddCode(bytes int64) {
	b.mu.Lock()
	defer b.unlock()
	b.code += bytes
	b.settle()
}

// Usage is the state of a budget at one moment.
type Usage struct {
	// Bytes is all that is taken. Instances and Code are the parts for slots and for loaded modules.
	Bytes, Instances, Code int64
	Slots, Idle, Waiting   int
	// Shed counts the accounts that have ever been shed.
	Shed int64
}

// Usage returns what is taken now.
func (b *Budget) Usage() Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	usage := Usage{
		Bytes: b.held + b.code + b.idleBytes, Instances: b.slotBytes.Load() + b.idleBytes, Code: b.code,
		Slots: b.slots, Idle: b.idle.Len(), Shed: b.shedCount,
	}
	for o := range b.waiting {
		usage.Waiting += len(o.waiting)
	}
	return usage
}
