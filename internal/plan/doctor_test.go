package plan

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestDiagnoseGoesByStateNotByText(t *testing.T) {
	variables := map[string]string{"PWF_PLAN_ROOT": t.TempDir()}
	env := Env{Getenv: func(key string) string { return variables[key] }, Now: time.Now}
	expectFault := func(want string) {
		t.Helper()
		findings := Diagnose(env)
		if want == "" && findings != nil || want != "" && (len(findings) != 1 || !findings[0].Fault || !strings.Contains(findings[0].Problem, want)) {
			t.Errorf("got %+v, want %q", findings, want)
		}
	}
	expectFault("")
	project, err := Find(env)
	if err != nil {
		t.Fatal(err)
	}
	started, err := project.Init(InitOptions{Name: "a", Goal: "Explain PLAN TAMPERED", Mode: Mode{Gated: true}})
	if err != nil {
		t.Fatal(err)
	}
	expectFault("")
	variables["PLAN_ID"] = "typo"
	expectFault(`"typo" not found`)
	variables["PLAN_ID"] = ""
	if err := os.WriteFile(started.Path, []byte("# Changed"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectFault("changed since it was attested")
	variables["PWF_PLAN_ROOT"] = "/no/such/dir"
	expectFault("PWF_PLAN_ROOT")
}
