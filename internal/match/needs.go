package match

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Needs lists what a matching line must contain, letter case aside: at least
// one literal from each of the lists. With no lists, any line may match.
type Needs [][]string

// maxChoices bounds the literals in one list.
const maxChoices = 16

// summary describes a regexp by all that it can match, where that is a short
// list, and otherwise by its needs.
type summary struct {
	exactly []string
	needs   Needs
}

func needsOf(re *syntax.Regexp) Needs { return summarize(re).asNeeds() }

func (s summary) asNeeds() Needs {
	if s.exactly == nil || slices.Contains(s.exactly, "") {
		return s.needs
	}
	return Needs{s.exactly}
}

func summarize(re *syntax.Regexp) summary {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return summary{exactly: []string{""}}
	case syntax.OpLiteral:
		if !slices.ContainsFunc(re.Rune, standsForStrayBytes) {
			return summary{exactly: []string{string(re.Rune)}}
		}
	case syntax.OpCharClass:
		return summary{exactly: members(re.Rune)}
	case syntax.OpCapture:
		return summarize(re.Sub[0])
	case syntax.OpQuest:
		if sub := summarize(re.Sub[0]); sub.exactly != nil {
			return summary{exactly: append(sub.exactly, "")}
		}
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return summary{needs: needsOf(re.Sub[0])}
		}
	case syntax.OpConcat:
		return summarizeSequence(re.Sub)
	case syntax.OpAlternate:
		return summarizeChoice(re.Sub)
	}
	return summary{}
}

func standsForStrayBytes(r rune) bool { return r == utf8.RuneError || !utf8.ValidRune(r) }

func members(ranges []rune) (all []string) {
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if len(all) == 4 || standsForStrayBytes(r) {
				return nil
			}
			all = append(all, string(r))
		}
	}
	return all
}

func summarizeSequence(parts []*syntax.Regexp) summary {
	var needs Needs
	run, whole := []string{""}, true
	for _, part := range parts {
		next := summarize(part)
		if next.exactly == nil || len(run)*len(next.exactly) > maxChoices {
			needs = append(append(needs, summary{exactly: run}.asNeeds()...), next.needs...)
			run, whole = []string{""}, false
		}
		if next.exactly != nil {
			var joined []string
			for _, head := range run {
				for _, tail := range next.exactly {
					joined = append(joined, head+tail)
				}
			}
			run = joined
		}
	}
	if whole {
		return summary{exactly: run}
	}
	return summary{needs: append(needs, summary{exactly: run}.asNeeds()...)}
}

func summarizeChoice(branches []*syntax.Regexp) summary {
	var choices []string
	exact := true
	for _, branch := range branches {
		next := summarize(branch)
		if next.exactly == nil {
			if exact = false; len(next.needs) == 0 {
				return summary{}
			}
			next.exactly = slices.MaxFunc(next.needs, func(a, b []string) int { return shortest(a) - shortest(b) })
		}
		choices = append(choices, next.exactly...)
	}
	switch {
	case len(choices) > 4*maxChoices:
		return summary{}
	case exact:
		return summary{exactly: choices}
	}
	return summary{needs: summary{exactly: choices}.asNeeds()}
}

func shortest(literals []string) int {
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}

func foldsCase(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0 || slices.ContainsFunc(re.Sub, foldsCase)
}
