package token

import "strings"

// Rarity guesses how seldom a byte turns up in notes, code and logs. Higher is rarer.
func Rarity(b byte) int {
	const commonestFirst = " etaoinsrl\ncdhpum-.f`/g_b,y:w01v2k)(\"*=xTSACEI#>'3P5R4D{}8N6OLM97BF[]<qjzUGHW"
	switch at := strings.IndexByte(commonestFirst, b); {
	case at >= 0:
		return at
	case b >= 0xe4 && b <= 0xe9, b == 0xd0, b == 0xd1, b == 0xe0, b == 0x80, b == 0xa4, b == 0xb8:
		return 12 // These lead most runes of Chinese, Cyrillic and Indic text.
	case b >= 0x80 && b < 0xc0:
		return 30
	}
	return len(commonestFirst)
}
