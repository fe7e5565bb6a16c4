package outline

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestElidingItemsChangesNoLine(t *testing.T) {
	showAll := func(source []byte, _ []line) ([]byte, []int) { return source, nil }
	pieces := []string{
		"- [ ] a", "- [x] b", "- **Status:** done", "- 甲 `", "- a", "- a", "- a <!--", "- a -->", "- ```", "- # h", "* a", "1. a",
		"", "", " ", "```", "  ```", "<!--", "-->", "text `<!--`", "  more <!--", "  - nested", "    code", "---", "  ---", "===", "### Phase 1", "> quote",
	}
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces[:6]))
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		source := []byte(strings.Join(rapid.SliceOfN(piece, 5, 30).Draw(t, "lines"), ending))
		got, _ := scan(source, elide)
		if want, _ := scan(source, showAll); !slices.Equal(got, want) {
			t.Fatalf("%q:\n got %+v\nwant %+v", source, got, want)
		}
	})
}
