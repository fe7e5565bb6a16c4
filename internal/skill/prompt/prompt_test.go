package prompt

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"skillz/internal/skill/shell"
)

func TestMain(m *testing.M) {
	// Flags on the command line override these.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "3") // A check is one shell, with many arguments.
	os.Exit(m.Run())
}

func values(raw string) Values {
	return Values{FromRaw(raw), Variables{SkillDir: "/my skill", SessionID: "s1"}}
}

// quote stands in for a shell.
func quote(script shell.Script) (string, error) { return "<" + script.Text + ">", nil }

var renderings = []struct{ body, arguments, want string }{
	{"Cap: $1,200.", "red green", "Cap: $1,200.\n\nARGUMENTS: red green"},
	{"```bash\ndf | awk '{print $1}'\n```", "red green", "```bash\ndf | awk '{print $1}'\n```\n\nARGUMENTS: red green"},
	{"$0 costs $75", "tea", "tea costs $75"},
	{"$75\n```\n$0\n```", "tea", "$75\n```\n$0\n```\n\nARGUMENTS: tea"},
	{"$0:\n```\ngo $1\n```", "a b", "a:\n```\ngo b\n```"},
	{"$1.50 $1st $1_x $01 $1. $1，$1元 $0", "a b", "$1.50 $1st $1_x $01 b. b，b元 a"},
	{"$ARGUMENTS|$ARGUMENTS[1]|$ARGUMENTS[2]|$ARGUMENTS[x]|$ARGUMENTS_X", `"a b" c`, `"a b" c|c|$ARGUMENTS[2]|"a b" c[x]|$ARGUMENTS_X`},
	{"[$ARGUMENTS]", "", "[]"},
	{"$10", "0 1 2 3 4 5 6 7 8 9 ten", "ten\n\nARGUMENTS: 0 1 2 3 4 5 6 7 8 9 ten"},
	{"$99999999999999999999999", "", "$99999999999999999999999"},
	{"$1", "a b", "b\n\nARGUMENTS: a b"},
	{"$file $file-name [$last] $files", "a b", "a b [] $files"},
	{`\$0 \\$0 \$ARGUMENTS \$file \$HOME \$1,200`, "a", `$0 \\a $ARGUMENTS $file \$HOME $1,200`},
	{`${HCODE_SKILL_DIR} \${CLAUDE_SESSION_ID} ${CLAUDE_PLUGIN_ROOT} ${HOME} ${HCODE_X}`, "", `/my skill \s1 ${CLAUDE_PLUGIN_ROOT} ${HOME} ${HCODE_X}`},
	{"$0 $1", "'$1' '!`id` ${HCODE_SESSION_ID}'", "$1 !`id` ${HCODE_SESSION_ID}"},
	{"", "a", "ARGUMENTS: a"},

	{"!`a` and\t!`b`\n- 状态　!`c`", "", "<a> and\t<b>\n- 状态　<c>"},
	{"<context>\n!`a`\n</context>", "", "<context>\n<a>\n</context>"},
	{"x\n```!\na\nb\n```\ny", "", "x\n<a\nb>\ny"},
	{"- x\n  ```!\n  a\n  ```", "", "- x\n  <a>"},
	{"!`echo \"$0\"`", "a", `<echo "${SKILLZ_VALUE_1}">`},
}

var inert = []string{
	"```markdown\nStatus: !`touch made`\n```",
	"Prefer `vec!` to `Vec::new`; write `if !` before `cmd`.",
	"~~~\n!`a`\n~~~",
	"````\n```!\na\n```\n````",
	"1. Step\n\n   ```\n   !`a`\n   ```",
	"> ```\n> !`a`\n> ```",
	"<example>\n```\n!`a`\n```\n</example>",
	"Write `` !`a` `` for that.",
	"Example:\n\n    !`a`",
	"x!`a` \\!`b` !`c\nd`",
	"```!\nnever closed\n\ntext",
}

func TestRender(t *testing.T) {
	for _, test := range renderings {
		source := Source{Body: test.body}
		if strings.Contains(test.body, "$file") {
			source.Names = []string{"file", "file-name", "last"}
		}
		if got, err := Parse(source).Render(values(test.arguments), shell.Bash, quote); err != nil || got != test.want {
			t.Errorf("%q with %q: got %q, %v; want %q", test.body, test.arguments, got, err, test.want)
		}
	}
}

func TestExamplesDoNotRun(t *testing.T) {
	for _, body := range inert {
		if got, err := Parse(Source{Body: body}).Render(Values{}, shell.Bash, quote); err != nil || got != body {
			t.Errorf("%q became %q, %v", body, got, err)
		}
	}
}

func TestArgumentsOfCommandsNotRunAreAppended(t *testing.T) {
	got, _ := Parse(Source{Body: "!`echo $0`"}).Render(values("a"), shell.Bash, nil)
	if want := "!`echo $0`\n\nARGUMENTS: a"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPromptSizeIsBounded(t *testing.T) {
	template := Parse(Source{Body: strings.Repeat("$ARGUMENTS ", 90_000)})
	if _, err := template.Render(values(strings.Repeat("x", 100_000)), shell.Bash, nil); err == nil {
		t.Error("no error")
	}
}

func TestFromRaw(t *testing.T) {
	for raw, want := range map[string][]string{
		`"a b" c`:              {"a b", "c"},
		`a"b c"d '' $HOME *`:   {"ab cd", "", "$HOME", "*"},
		`C:\dir\x \\host\s`:    {`C:\dir\x`, `\\host\s`},
		`"C:\my dir\" x`:       {`C:\my dir\`, "x"},
		`"say \"hi\"" my\ dir`: {`say "hi"`, "my dir"},
		`it's "a b"`:           {"it's", `"a`, `b"`},
		`don't say l'été`:      {"don't", "say", "l'été"},
		`k='a b' 说'你 好'`:       {"k=a b", "说你 好"},
		`"don't stop" now`:     {"don't stop", "now"},
		"“本周 总结”　下周":           {"本周 总结", "下周"},
		"  ":                   nil,
	} {
		if got := FromRaw(raw).Words; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

// inShell renders one fenced command in a real shell, and checks that it created no file.
func inShell(t *testing.T, kind shell.Kind) func(script string, arguments Arguments) (string, error) {
	if _, err := exec.LookPath(map[shell.Kind]string{shell.Bash: "bash", shell.PowerShell: "pwsh"}[kind]); err != nil {
		t.Skip(err)
	}
	runner := shell.Runner{Dir: t.TempDir(), Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, Timeout: time.Minute}
	return func(script string, arguments Arguments) (string, error) {
		template := Parse(Source{Body: "````!\n" + script + "\n````"})
		got, err := template.Render(Values{arguments, values("").Variables}, kind,
			func(script shell.Script) (string, error) { return runner.Run(t.Context(), script) })
		if made, _ := os.ReadDir(runner.Dir); len(made) > 0 {
			t.Fatalf("%q with %q created %s", script, arguments.Words, made[0].Name())
		}
		return got, err
	}
}

const hostile = `it's "x"; $(touch made)`

func TestBash(t *testing.T) {
	render := inShell(t, shell.Bash)
	for _, test := range []struct{ script, argument, want string }{
		{`printf %s "$ARGUMENTS"`, hostile, hostile},
		{`printf %s $ARGUMENTS`, hostile, hostile},
		{`printf %s '$ARGUMENTS'`, hostile, hostile},
		{`printf %s "${unset:-$0}" $'\x41$ARGUMENTS\x42'`, hostile, hostile + "A" + hostile + "B"},
		{`bash -c 'printf %s $ARGUMENTS'`, hostile, hostile},
		{`sh -c 'printf %s "$1"' _ $0`, hostile, hostile},
		{`bash <(echo 'printf %s "$*"') --branch "$0" -c $0`, hostile, "--branch " + hostile + " -c " + hostile},
		{`env A="$0" B=$0 printenv A B`, hostile, hostile + "\n" + hostile},
		{`declare -a list=($0 "$0"); printf %s "${list[@]}"`, hostile, hostile + hostile},
		{"cat <<'END'\n$HOME `id` \\ $1 \\$0 $ARGUMENTS\nEND", hostile, "$HOME `id` \\ $1 $0 " + hostile},
		{`echo x y | awk '{print $2, \$1}'; echo $0 \$0 # $0`, "a", "y x\na $0"},
		{`f() { echo $1; }; f "$0"`, "a", "a"},
		{`echo $(($0 + 1)); [[ $0 -gt 1 ]]`, "41", "42"},
		{`printf '[%s]' $0 $1 "$1" ${HCODE_SKILL_DIR} "$CLAUDE_X"`, "", "[][][/my skill][]"},
		{`echo '$0'; printf '$%s' 0`, "$0", "$0\n$0"},
	} {
		if got, err := render(test.script, FromWords([]string{test.argument})); err != nil || got != test.want {
			t.Errorf("%s: got %q, %v; want %q", test.script, got, err, test.want)
		}
	}
}

func TestPowerShell(t *testing.T) {
	var script, want []string
	for _, test := range []struct{ script, want string }{
		{`Write-Output -n$0 -Dkey=$0.md`, "-n" + hostile + "\n-Dkey=" + hostile + ".md"},
		{`Write-Output -InputObject:$0; 'a' -ne$0`, hostile + "\nTrue"},
		{`Write-Output $0[1]`, hostile + "[1]"},
		{`$cmd = 1; Write-Output ./cmd/$0`, "./cmd/" + hostile},
		{`'v1' -replace 'v(.)', '$1'; 'v' -replace 'v', '$0'`, "1\n" + hostile},
		{`function sh { $args[3] }; sh -c 'echo "$1"' _ $0`, hostile},
		{`Set-Alias '/my skill/say' Write-Output; ${HCODE_SKILL_DIR}/say $0 && ${HCODE_SKILL_DIR}/say b`, hostile + "\nb"},
	} {
		script, want = append(script, test.script), append(want, test.want)
	}
	// One shell runs them all, as it is slow to start.
	got, err := inShell(t, shell.PowerShell)(strings.Join(script, "\n"), FromWords([]string{hostile}))
	if want := strings.Join(want, "\n"); err != nil || strings.ReplaceAll(got, "\r", "") != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestArgumentsNeverRunAsCode(t *testing.T) {
	for kind, scripts := range map[shell.Kind][]string{
		shell.Bash: {
			`$0`, `"$ARGUMENTS" x`, `env $0`, `eval "echo $0"`, `eval $(echo $0)`, `trap "$0" EXIT`, `bash -c "echo $0"`, `xargs sh -ec "$0"`,
			`echo $0 | sh`, "bash <<EOF\n$0\nEOF", `sh <<<"$0"`, `echo $(($0))`, `(($0))`, `let x=$0`, `[[ $0 -eq 1 ]]`, `[[ -v $0 ]]`,
			`[ -v $0 ]`, `echo ${a[$0]}`, `echo ${a:$0}`, `a[$0]=1`, `declare $0`, `declare -i x=$0`, `sh -c 'eval $ARGUMENTS'`,
			`unset $0`, `read $0`, `printf -v $0 x`, `env A=1 $0`, `declare -a x=$0`, `declare -ai x=($0)`,
			`bash -c -- "echo $0"`, `bash -euo pipefail -c "$0"`, `bash $flags -c "$0"`, `echo $0 | sudo bash`, `echo $0 | sh -s x`,
			"bash -o pipefail <<EOF\n$0\nEOF", `source <(echo "$0")`, `. <(echo $0)`, `bash -e <(echo $0)`,
		},
		shell.PowerShell: {
			`& $0`, `. "$0"`, `x; & '$0'`, `x && & $0`, `Invoke-Expression "echo $0"`, `'$0' | iex`, `pwsh -Command $0`,
			`pwsh -NoProfile -c "echo $0"`, `cmd /c echo $0`, `C:\Windows\cmd.exe /c echo $0`, `npm.cmd run $0`,
			`bash -c "echo $0"`, `wsl sh -ec 'echo $ARGUMENTS'`, `bash -c $0`,
		},
	} {
		for _, script := range scripts {
			_, err := Parse(Source{Body: "```!\n" + script + "\n```"}).Render(values(`'a[$(touch made)]'`), kind, quote)
			if err == nil || !strings.Contains(err.Error(), "stands where") {
				t.Errorf("%s: got %v, want a refusal", script, err)
			}
		}
	}
}

func anyArgument() *rapid.Generator[string] {
	syntax := rapid.SampledFrom([]string{
		"'", `"`, "`", `\`, "$", "$(touch made)", "`touch made`", ";", "&", "|", ">", "*", "~", "#", "!", "%", " ", "\t", "\n", "\r", "-n",
		"$0", "$ARGUMENTS", "${HCODE_SKILL_DIR}", "${SKILLZ_VALUE_1}", "!`id`", "\nEND\n", "\n'@", "\n\"@", "“", "’", "@(", "{a,b}", "周报",
	})
	text := rapid.Map(rapid.StringN(0, 4, -1), func(s string) string { return strings.ReplaceAll(s, "\x00", "") })
	return rapid.Map(rapid.SliceOfN(rapid.OneOf(syntax, text), 0, 6), func(parts []string) string { return strings.Join(parts, "") })
}

func TestAnyArgumentPassesThroughUnchanged(t *testing.T) {
	// Each form prints its argument, @@, between brackets.
	for kind, forms := range map[shell.Kind][]string{
		shell.Bash: {
			`printf '[%s]' @@`, `printf %s "[@@]"`, `printf %s '[@@]'`, `printf %s $'[@@]'`, `printf %s "$(printf %s '['@@']')"`,
			"printf %s \"$(cat <<END\n[@@]\nEND\n)\"", "printf %s \"$(cat <<'END'\n[@@]\nEND\n)\"",
		},
		shell.PowerShell: {
			`say ('[' + @@ + ']')`, `say '['; say @@; say ']'`, `say "[@@]"`, `say '[@@]'`, `say ‘[@@]’`, `say "[$('@@')]"`,
			"say @\"\n[@@]\n\"@", "say @'\n[@@]\n'@",
		},
	} {
		t.Run(string(kind), func(t *testing.T) {
			render := inShell(t, kind)
			rapid.Check(t, func(t *rapid.T) {
				words := rapid.SliceOfN(anyArgument(), 60, 60).Draw(t, "arguments")
				var script, want strings.Builder
				if kind == shell.PowerShell {
					script.WriteString("function say($text) { [Console]::Out.Write([string]$text) }\n")
				}
				for i, word := range words {
					for _, form := range forms {
						script.WriteString(strings.ReplaceAll(form, "@@", fmt.Sprintf("$ARGUMENTS[%d]", i)) + "\n")
						want.WriteString("[" + word + "]")
					}
				}
				if got, err := render(script.String(), FromWords(words)); err != nil || got != want.String() {
					t.Fatalf("got %q, %v; want %q", got, err, want.String())
				}
			})
		})
	}
}

// FuzzRender checks that no argument is lost, and that none changes a script's text.
func FuzzRender(f *testing.F) {
	for _, test := range renderings {
		f.Add(test.body, test.arguments)
	}
	for _, body := range inert {
		f.Add(body, hostile)
	}
	f.Add("```!\ncat <<'E'\n$ARGUMENTS $x\nE\nsh -c 'a $ARGUMENTS' \"$(b $0)\" @'\n$0\n'@\n```", "a")
	f.Fuzz(func(t *testing.T, body, raw string) {
		template := Parse(Source{Body: body, Names: []string{"file"}})
		const mark = "\U0010fffd"
		for _, kind := range []shell.Kind{shell.Bash, shell.PowerShell} {
			template.Doubts(kind, false)
			delivered := false
			got, err := template.Render(values(mark+raw), kind, func(script shell.Script) (string, error) {
				if strings.Contains(script.Text, mark) && !strings.Contains(body, mark) {
					t.Errorf("an argument is in the script %q", script.Text)
				}
				delivered = delivered || strings.Contains(strings.Join(script.Env, ""), mark)
				return "", nil
			})
			if err == nil && !delivered && !strings.Contains(got, mark) {
				t.Errorf("the first argument is lost: %q", got)
			}
		}
		if !strings.Contains(body, "$") {
			if got, _ := template.Render(Values{}, shell.Bash, nil); got != body {
				t.Errorf("the text became %q", got)
			}
		}
	})
}
