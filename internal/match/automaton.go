package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// automaton tells which lines a regexp matches, at one table lookup a rune:
// package regexp is tens of times slower, as it must also tell where. States
// are built when first reached. A line matches with or without a final CR.
type automaton struct {
	program *syntax.Prog
	// Runes that no instruction tells apart are a class. These are the first rune of each.
	firsts     []rune
	asciiClass [utf8.RuneSelf]int32
	// table has a row for each state. A state is named by the offset of its row.
	table  []int32
	states []state
	named  map[string]int32
	// starts marks the bytes with which a match can start, where those are few.
	starts *[256]bool
}

type state struct {
	threads  []uint32
	previous rune // Stands for its kind: -1 at the start of a line, else 'a' or ' '.
	// matchedBeforeCR reports a match had the line ended one CR earlier.
	matchedBeforeCR bool
}

const (
	lineStart = 0
	unbuilt   = -1
	matched   = -2
	// maxTable bounds memory; the states are then dropped and built anew.
	maxTable = 1 << 20
)

func newAutomaton(program *syntax.Prog) *automaton {
	firsts := []rune{0, '\n', '\n' + 1, '\r', '\r' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	for _, inst := range program.Inst {
		if len(inst.Rune) == 1 {
			r := inst.Rune[0]
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				firsts = append(firsts, other, other+1)
			}
			firsts = append(firsts, r, r+1)
			continue
		}
		for pair := range slices.Chunk(inst.Rune, 2) {
			firsts = append(firsts, pair[0], pair[1]+1)
		}
		if len(firsts) > maxTable {
			slices.Sort(firsts)
			firsts = slices.Compact(firsts)
		}
	}
	slices.Sort(firsts)
	a := &automaton{program: program, firsts: slices.Compact(firsts), starts: rareStarts(program)}
	for r := range a.asciiClass {
		a.asciiClass[r] = a.classOf(rune(r))
	}
	a.forget()
	return a
}

func (a *automaton) classOf(r rune) int32 {
	if last := len(a.firsts) - 1; r >= a.firsts[last] {
		return int32(last)
	}
	class, exact := slices.BinarySearch(a.firsts, r)
	if !exact {
		class--
	}
	return int32(class)
}

func (a *automaton) forget() {
	a.table, a.states, a.named = a.table[:0], a.states[:0], map[string]int32{}
	// The first three states are those in which no match is under way.
	for _, previous := range []rune{-1, ' ', 'a'} {
		a.name(state{previous: previous})
	}
}

// rareStarts returns the bytes with which a match can start, or nil if most text is full of them.
func rareStarts(program *syntax.Prog) *[256]bool {
	const everywhere = ^syntax.EmptyOp(0)
	var starts [256]bool
	matchesEmpty := reach(program, nil, everywhere, func(inst *syntax.Inst) {
		for b := range rune(utf8.RuneSelf) {
			starts[b] = starts[b] || inst.MatchRune(b)
		}
		// A letter in any case may have a twin beyond ASCII.
		if last := inst.Rune[max(0, len(inst.Rune)-1):]; len(last) == 1 && (last[0] >= utf8.RuneSelf || syntax.Flags(inst.Arg)&syntax.FoldCase != 0) {
			for b := utf8.RuneSelf; b < len(starts); b++ {
				starts[b] = true
			}
		}
	})
	if matchesEmpty || slices.ContainsFunc([]byte(" etaoinsrl"), func(b byte) bool { return starts[b] }) {
		return nil
	}
	return &starts
}

// skip passes over the bytes that start no match, and returns the state after them.
func (a *automaton) skip(text []byte, from int) (next int, state int32) {
	starts := a.starts
	for next = from; next < len(text) && !starts[text[next]]; {
		next++
	}
	switch before := text[next-1]; {
	case before == '\n':
		return next, lineStart
	case syntax.IsWordChar(rune(before)):
		return next, int32(2 * len(a.firsts))
	}
	return next, int32(len(a.firsts))
}

// find returns an offset within the first matching line of text, or -1.
func (a *automaton) find(text []byte) int {
	current, table := int32(lineStart), a.table
	idle := int32(0) // Rows before this one may skip.
	if a.starts != nil {
		idle = int32(3 * len(a.firsts))
	}
	for i := 0; i < len(text); i++ {
		if current < idle && !a.starts[text[i]] {
			if i, current = a.skip(text, i); i == len(text) {
				return -1
			}
		}
		var class int32
		if b := text[i]; b < utf8.RuneSelf {
			class = a.asciiClass[b]
		} else {
			r, size := utf8.DecodeRune(text[i:])
			class = a.classOf(r)
			i += size - 1
		}
		next := table[current+class]
		if next < 0 {
			if next = a.step(current, class); next == matched {
				return i
			}
			table = a.table
		}
		current = next
	}
	if len(text) > 0 && text[len(text)-1] != '\n' && a.step(current, a.asciiClass['\n']) == matched {
		return len(text) - 1
	}
	return -1
}

func (a *automaton) step(from, class int32) int32 {
	if next := a.table[from+class]; next != unbuilt {
		return next
	}
	current, r := a.states[int(from)/len(a.firsts)], a.firsts[class]
	if len(a.table) > maxTable {
		a.forget()
		from = a.name(current)
	}
	var next int32
	if r == '\n' {
		if _, found := a.follow(current, -1); found || current.matchedBeforeCR {
			next = matched
		}
	} else if threads, found := a.follow(current, r); found {
		next = matched
	} else {
		target := state{threads: threads, previous: ' '}
		if syntax.IsWordChar(r) {
			target.previous = 'a'
		}
		if r == '\r' {
			_, target.matchedBeforeCR = a.follow(current, -1)
		}
		next = a.name(target)
	}
	a.table[from+class] = next
	return next
}

// follow runs a state's threads, and a new one, over r, which is -1 at the end of a line.
func (a *automaton) follow(from state, r rune) (threads []uint32, found bool) {
	found = reach(a.program, from.threads, syntax.EmptyOpContext(from.previous, r), func(inst *syntax.Inst) {
		if r >= 0 && inst.MatchRune(r) {
			threads = append(threads, inst.Out)
		}
	})
	slices.Sort(threads)
	return slices.Compact(threads), found
}

// reach visits the instructions that would read the next rune for some threads
// and a new one, where the context holds. It stops if one has matched.
func reach(program *syntax.Prog, threads []uint32, context syntax.EmptyOp, visit func(*syntax.Inst)) (found bool) {
	visited := make([]bool, len(program.Inst))
	pending := append(slices.Clone(threads), uint32(program.Start))
	for len(pending) > 0 {
		pc := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if visited[pc] {
			continue
		}
		visited[pc] = true
		switch inst := &program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			visit(inst)
		}
	}
	return false
}

// name returns the state's row, which it adds if the state is new.
func (a *automaton) name(s state) int32 {
	key := []byte{byte(s.previous), 0}
	if s.matchedBeforeCR {
		key[1] = 1
	}
	for _, pc := range s.threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	row, known := a.named[string(key)]
	if !known {
		row = int32(len(a.table))
		a.named[string(key)] = row
		a.states = append(a.states, s)
		for range a.firsts {
			a.table = append(a.table, unbuilt)
		}
	}
	return row
}
