package relay

import (
	"fmt"
	"testing"
)

func TestAMessageIsWholeOrNothing(t *testing.T) {
	whole := message{}.add("").add("回滚\n").addBool(true).add(end)
	if got, want := fmt.Sprintf("%q", whole.fields()), `["" "回滚\n" "1"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for size := range whole {
		if fields := whole[:size].fields(); fields != nil {
			t.Errorf("the first %d bytes give %q", size, fields)
		}
	}
}
