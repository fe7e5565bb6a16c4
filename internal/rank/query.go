package rank

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"

	"skillz/internal/token"
)

// MaxTerms is how many distinct terms of a query count.
const MaxTerms = 256

// Term is a word of a query, or one or two adjacent CJK characters.
type Term struct {
	// Text is folded but not stemmed. A space separates two characters.
	Text string
	// Stem is what the term's forms have in common.
	Stem string
	// Required marks a term of a quoted phrase.
	Required bool
	weight   float64
}

// IsCharacters tells one or two CJK characters from a word.
func (t Term) IsCharacters() bool {
	first, _ := utf8.DecodeRuneInString(t.Text)
	return token.IsCharacter(first)
}

// Forms returns the term as written, and the likely words with the same stem.
// It guesses none that an older stemmer would cut shorter, as it would "notative" to "not".
func (t Term) Forms() []string {
	forms := []string{t.Text}
	if t.IsCharacters() {
		return forms
	}
	for _, ending := range [...]string{"", "e", "es", "y", "ly", "ely", "edly", "ingly", "fully", "efully", "antly", "ionally", "ationally"} {
		forms = append(forms, t.Stem+ending)
	}
	for _, change := range [...][2]string{{"i", "y"}, {"e", "ingly"}} {
		if start, ok := strings.CutSuffix(t.Stem, change[0]); ok {
			forms = append(forms, start+change[1])
		}
	}
	return slices.DeleteFunc(forms, func(form string) bool { return stem(form) != t.Stem })
}

// Query is words or a question. Quotes mark a required phrase; nothing else is syntax.
type Query struct {
	Terms   []Term
	phrases [][]byte
	byStem  map[string]int
	// starts holds a hash of the first bytes of each stem, to pass over most words unread.
	starts [1 << 12]bool
	sieve  *sieve
}

// Parse reads a query. Any text is a valid one, though it may have no terms.
func Parse(text string) *Query {
	q := &Query{byStem: map[string]int{}, sieve: newSieve()}
	pieces := strings.Split(strings.NewReplacer("“", `"`, "”", `"`, "＂", `"`).Replace(text), `"`)
	for _, keepStopWords := range []bool{false, true} {
		for i, piece := range pieces {
			quoted := i%2 == 1 && i < len(pieces)-1
			q.addTerms([]byte(piece), quoted, keepStopWords)
			if phrase := normalize([]byte(piece)); quoted && !keepStopWords && len(phrase) > 0 {
				q.phrases = append(q.phrases, phrase)
			}
		}
		if len(q.Terms) > 0 {
			break
		}
	}
	// Symbols alone, such as an emoji, can only be looked for as they stand.
	if phrase := normalize([]byte(text)); len(q.Terms)+len(q.phrases) == 0 && len(phrase) > 0 {
		q.phrases = [][]byte{phrase}
	}
	return q
}

func (q *Query) addTerms(text []byte, quoted, keepStopWords bool) {
	previous := ""
	for word := range token.Words(text) {
		spelled := string(word.Text)
		switch {
		case word.Kind == token.Character:
			q.add(Term{Text: spelled, Stem: spelled, Required: quoted, weight: 1})
			if word.Joined && previous != "" {
				q.add(Term{Text: previous + " " + spelled, Stem: previous + spelled, Required: quoted, weight: pairWeight})
			}
			previous = spelled
			continue
		case isStopWord(spelled) && !keepStopWords:
		case word.Kind == token.Part:
			q.add(Term{Text: spelled, Stem: stem(spelled), weight: partWeight})
		default:
			q.add(Term{Text: spelled, Stem: stem(spelled), Required: quoted, weight: 1})
		}
		previous = ""
	}
}

func (q *Query) add(term Term) {
	if i, ok := q.byStem[term.Stem]; ok {
		q.Terms[i].Required = q.Terms[i].Required || term.Required
		q.Terms[i].weight += term.weight
		return
	}
	if len(q.Terms) < MaxTerms {
		q.byStem[term.Stem] = len(q.Terms)
		q.Terms = append(q.Terms, term)
		q.addStart(term.Stem)
		q.addStart(term.Text)
		if len(term.Stem) <= 3 {
			// Stemming reaches the first bytes of short words only: tries, tried, try.
			for last := byte('a'); last <= 'z'; last++ {
				q.addStart(term.Stem[:min(2, len(term.Stem))] + string(rune(last)))
			}
		}
	}
}

func (q *Query) addStart(word string) {
	q.starts[startOf([]byte(word))] = true
	q.sieve.add(word)
}

func startOf(word []byte) uint32 {
	start := uint32(word[0])
	if len(word) > 2 {
		start |= uint32(word[1])<<8 | uint32(word[2])<<16
	} else if len(word) > 1 {
		start |= uint32(word[1]) << 8
	}
	return start * 0x9e3779b1 >> 20
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

func isStopWord(word string) bool {
	const stopWords = " a about an and are as at be been but by can could did do does for from had has have how i if in " +
		"into is it its me my of on or our s should so t than that the their them then there these they this to us " +
		"was we were what when where which who whom why will with would you your "
	return strings.Contains(stopWords, " "+word+" ")
}

// NeedsPhrases reports whether a document must hold some text as a whole.
func (q *Query) NeedsPhrases() bool { return len(q.phrases) > 0 }

// normalize folds text and makes each stretch of white space one blank.
func normalize(text []byte) []byte {
	return bytes.Join(bytes.Fields(token.Fold(text)), []byte(" "))
}

// hasPhrases reports whether each quoted phrase stands in one of the texts.
func (q *Query) hasPhrases(texts ...[]byte) bool {
	if len(q.phrases) == 0 {
		return true
	}
	text := normalize(bytes.Join(texts, []byte{0}))
	return !slices.ContainsFunc(q.phrases, func(phrase []byte) bool { return indexPhrase(text, phrase) < 0 })
}

// indexPhrase returns where a phrase first stands without splitting a word, or -1.
func indexPhrase(text, phrase []byte) int {
	for at := 0; ; at++ {
		i := bytes.Index(text[at:], phrase)
		if i < 0 {
			return -1
		}
		at += i
		if !splitsWord(text, at) && !splitsWord(text, at+len(phrase)) {
			return at
		}
	}
}

func splitsWord(text []byte, at int) bool {
	inWord := func(r rune, _ int) bool { return token.IsWordRune(r) && !token.IsCharacter(r) }
	return inWord(utf8.DecodeLastRune(text[:at])) && inWord(utf8.DecodeRune(text[at:]))
}
