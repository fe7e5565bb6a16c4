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
		"The password for the staging db is %s.", "the password is now %s", "the token:\n```text\n%s\n```", "password: |\n  %s", "| password | %s |",
		"my key is %s", "AppKey: %s", `{"auth": "%s"}`, "GITHUB_PAT=%s", "requirepass %s", "aws configure set aws_secret_access_key ab/%s",
		"密码已经帮你重置为%s", "账号密码：admin / %s", "密码（测试环境）：%s", "key 换成 %s",
	} {
		if got := Redact(fmt.Sprintf(form, secret)); strings.Contains(got, secret) {
			t.Errorf("%q gives %q", form, got)
		}
	}
	// Only their place gives these away.
	const word = "swordfish"
	for _, form := range []string{
		`os.environ["API_KEY"] = "%s"`, "'password' => '%s',", "define('DB_PASSWORD', '%s');", `db.setPassword("%s")`, `password: str = "%s"`,
		`{"password": "a\"%s"}`, `{\"password\": \"a %s\"}`, `{"auth": "token", "password": "%s"}`, `"args": ["--api-key", "%s"]`,
		"<password>%s</password>", `<add key="ApiKey" value="%s"/>`, "- name: DB_PASSWORD\n  value: %s", "`DB_PASSWORD` is `%s`", "密码是“a %s”", "授权码：%s",
		"CREATE USER a WITH PASSWORD '%s'", "ALTER USER a IDENTIFIED BY '%s'", "root:%s@tcp(db:3306)/a", "smtp://me@example.com:%s@example.com",
		"mysql -h db \\\n  -p%s", "mongosh -u a -p %s", "az login -u a -p %s", "sqlcmd -U sa -P %s", "curl -sSu me:%s x", "echo %s | sudo -S make",
		"unzip -P %s a.zip", "7z x -p%s a.7z", "ldapsearch -D cn=a -w %s", "ssh-keygen -t ed25519 -N '%s'", "openssl enc -aes256 -k %s",
		"smbclient //a/b -U me%%%s", "htpasswd -bc users me %s", "sqlplus -S me/%s@db", `ConvertTo-SecureString "%s" -AsPlainText`,
		"https://hooks.example.com/services/T1/B1/%[1]s%[1]s%[1]s", "123456789:AA%[1]s-%[1]s",
	} {
		if got := Redact(fmt.Sprintf(form, word)); strings.Contains(got, word) {
			t.Errorf("%q gives %q", form, got)
		}
	}
	for _, harmless := range []string{
		"fix the token parser", "see internal/transcript/transcript_test.go:12", "https://example.com:8080/a", "密码校验有问题", "cd login && mkdir -p out",
		"hash the password with sha256, in auth/oauth2.go:12", "the token expires on 2027-01-05", "the key change is commit 1a2b3c4d",
	} {
		if got := Redact(harmless); got != harmless {
			t.Errorf("%q gives %q", harmless, got)
		}
	}
}
