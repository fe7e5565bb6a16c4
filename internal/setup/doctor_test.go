package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillz/internal/host"
)

func TestDiagnose(t *testing.T) {
	for _, h := range host.All() {
		home, project := t.TempDir(), t.TempDir()
		env := Env{Dir: project, Executable: filepath.Join(home, "my bin", "skillz"), Getenv: func(key string) string {
			return map[string]string{"HOME": home, "USERPROFILE": home}[key]
		}}
		write := func(path, content string) {
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		setUp := func(options Options) {
			options.Host = h.Name
			if _, err := Run(env, options); err != nil {
				t.Fatal(err)
			}
		}
		expect := func(want string, isFault bool) {
			t.Helper()
			findings := Diagnose(env)
			if want == "" && findings != nil || want != "" && (len(findings) != 1 || findings[0].Fault != isFault || !strings.Contains(findings[0].Problem, want)) {
				t.Errorf("%s: got %+v, want %q", h.Name, findings, want)
			}
		}
		expect("", false)
		setUp(Options{})
		expect("cannot be found", true)
		write(env.Executable, "")
		expect("", false)
		setUp(Options{User: true})
		expect("fire twice", false)
		setUp(Options{User: true, Remove: true})
		if h.Hooks.Plugin != nil {
			continue
		}
		settings := filepath.Join(project, h.Hooks.File.Project)
		write(filepath.Join(project, "hooks", "stop.sh"), "# planning-with-files")
		write(settings, `{"hooks": {"stop": [{"command": "sh \"$ROOT/hooks/stop.sh\""}]}}`)
		setUp(Options{})
		expect("shown twice", false)
		write(settings, `{"hooks": "skillz`)
		expect("cannot be parsed", true)
	}
}
