package subscriber

import (
	"testing"
	"time"
)

func TestATenantWithoutRoomIsTriedLessAndLessOften(t *testing.T) {
	var p pause
	start, rounds := time.Unix(1e9, 0), 0
	for now := start; now.Sub(start) < time.Minute; now = p.until {
		for range handlersPerTenant {
			p = p.afterRefusal(now)
		}
		if rounds == 0 && p.length != minPause {
			t.Errorf("calls that were refused together led to a pause of %s", p.length)
		}
		rounds++
	}
	if rounds < 30 || rounds > 40 {
		t.Errorf("%d rounds in a minute", rounds)
	}
}
