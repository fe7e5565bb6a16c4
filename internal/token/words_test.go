package token

import (
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"Cut the release-2":   "cut the release 2",
		"½ \u3099":            "1 2",
		"max_retry_count":     "max retry count",
		"parseHTTPHeader":     "parsehttpheader parse http header",
		"URLs sha256 v2":      "urls sha256 sha 256 v2 2",
		"3fa85f64c5717b2c":    "3fa85f64c5717b2c",
		"用TiDB存，好":            "用 tidb ti db 存 好",
		"ＡＢＣ Café Cafe\u0301": "abc cafe cafe",
		"Straße ΣΑΣ σας":      "strasse σασ σασ",
		"ﾃﾞｰﾀ \u1100\u1161":   "デ ー タ 가",
		"🦀rust \xff":          "rust",
	} {
		var got []string
		for word := range Words([]byte(text)) {
			got = append(got, string(word.Text))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
