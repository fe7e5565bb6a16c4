package secret

import (
	"fmt"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	const secret = "s3cr3tVALUE"
	for _, form := range []string{
		"export API_KEY=%s", `{"password": "a %s b"}`, "db_pass: %s", "curl -H 'Authorization: Basic %s' x", "Bearer %s",
		"postgres://me:%s@db/x", "--token %s", "--client-secret=%s", "curl -u me:%s x", "mysql -uroot -p%s", "my password is %s",
		"密码是%s，别外传", "密钥：%s", "密码 %s", "AWS_SECRET_ACCESS_KEY = '%s'", "sk-proj-%[1]s%[1]s", "ghp_%[1]s%[1]s", "eyJ%[1]s.%[1]s.%[1]s",
		"-----BEGIN RSA PRIVATE KEY-----\n%s", "use %[1]s%[1]s%[1]s here", "Cookie: a=1; b=%s", "**Token:** %s",
		"redis-cli -h db -a %s ping", "DB_PW=%s", "pass: %s", "https://x.example/a?key=%s", "https://%s@github.com/a", "密码改成 %s", "set the password to %s",
		"AppSecret %s", "PassWord＝%s", `"Authorization", "token %s"`,
	} {
		if got := Redact(fmt.Sprintf(form, secret)); strings.Contains(got, secret) {
			t.Errorf("%q gives %q", form, got)
		}
	}
	for _, harmless := range []string{"fix the token parser", "see internal/transcript/transcript_test.go:12", "https://example.com:8080/a", "密码校验有问题", "mkdir -p out"} {
		if got := Redact(harmless); got != harmless {
			t.Errorf("%q gives %q", harmless, got)
		}
	}
}
