package redact

import "testing"

var textCases = []string{
	"password=«password|x»",
	"HOME=/root\nAPI_KEY=«api-key|x»\nGITHUB_TOKEN=«token|abcdefgh»\nPWD=/srv/application",
	"export DB_PASSWORD='«password|two words»'",
	"password: «password|hunter2»",
	"password: «password|swordfish»\nuser: bob",
	"password: «password|hunter2» was rejected",
	"password = «password|hunter2»",
	"Server=db;Password=«password|abc»;User=x",
	"Authorization: Basic «basic|dXNlcjpwYXNz»",
	`curl -H "Authorization: Bearer «bearer|abc»" -H 'Cookie: «cookie|a=b; c=d»' https://a.example`,
	"{'user': 'bob', 'password': '«password|x»', 'api_keys': ['«api-key|a»', '«api-key|b»']}",
	"GET /a?api_key=«api-key|abc»&page=2&token=«token|" + random + "»#top",
	"dial postgres://app:«password|p@ss»@db:5432/app failed",
	"CACHE_TOKEN: redis://:«password|pw»@cache",
	"sent Bearer «bearer|abc123def456».",
	"sent bearer «bearer|dXNlcjpwYXNzd29yZA==» twice",
	"running server --password «password|hunter2» --port 80",
	"got «jwt|" + jwt + "».",
	"«private-key|" + keyBegin + "\n" + random + "\nAbc=\n" + keyEnd + "» is bad",
	"«private-key|" + keyBegin + "\n" + random + "\nAbc»",
	"«github-token|" + githubPAT + "»",
	"«github-token|github" + "_pat_" + random + "»",
	"«gitlab-token|gl" + "pat-" + random + "».",
	"«openai-key|sk" + "-proj-" + random + "»",
	"«anthropic-key|sk" + "-ant-api03-" + random + "»",
	"«slack-token|xo" + "xb-1234-" + random + "»",
	"«stripe-key|sk" + "_live_" + random + "»",
	"«aws-access-key|AK" + "IAQ7ZR2LMX9VKC4TBN»/20240101",
	"«google-api-key|AI" + "za" + random[:35] + "»",
	"«npm-token|np" + "m_" + random + "»",
	"«huggingface-token|h" + "f_" + random + "»",

	"password: the user's password",
	"password: User password for the database",
	"password: Password\napi_key: required",
	"password: base64-encoded value",
	"def login(api_key: str, password: Optional[str] = None):",
	"password = getpass()",
	"passwd = unquote(raw or '')",
	"user, password = store.find_login(realm, host)",
	"def __init__(self, passwd=None):",
	"ClientSecret: *secretFlag,",
	`password = input("Password: ") or ask("again")`,
	"connect(password=password, api_key=self.key, client_secret=None)",
	"api_key = os.environ['API_KEY']",
	"if password == other1:",
	"API_KEY=${API_KEY} PASSWORD=$PASSWORD API_KEY=<your-key> API_KEY=<your key> API_KEY=your_key PASSWORD= next",
	"Authorization: Bearer <token>",
	"Authorization: Bearer YOUR_TOKEN",
	"Authorization: Bearer token is required",
	"Bearer authentication is required",
	`Bearer realm="mcp", Bearer resource_metadata="https://a.example"`,
	"Cookie: a small file that a browser keeps",
	"max_tokens=4096 key=value token: expired sort_key=" + random,
	"https://a.example:8080/a@b ssh://git@a.example postgres://user:password@host",
	"sk-learn-compatible-estimators-2024 task-" + random + " npm_config_registry",
	"QUJD" + "AK" + "IAQ7ZR2LMX9VKC4TBN/+AI" + "za" + random + "eyJhbGciOiJIUzI1NiJ9",
	"starts with " + keyBegin + " and ends with " + keyEnd,
	"-----BEGIN PUBLIC KEY-----\n" + random + "\n-----END PUBLIC KEY-----",
	`[INFO] C:\new\table 100% done`,
}

func TestText(t *testing.T) { checkTemplates(t, (*Redactor).Text, textCases) }

func TestPrivateKeyLineByLine(t *testing.T) {
	r := newRedactor(t)
	for _, c := range [][2]string{
		{"key: " + keyBegin, "key: " + keyBegin},
		{random, "[redacted:private-key:1]"},
		{"listening on stdio", "listening on stdio"},
		{"[db] x" + random + "\n", "[db] [redacted:private-key:2]\n"},
		{"Abc", "[redacted:private-key:3]"},
		{keyEnd, keyEnd},
		{"y" + random, "y" + random},
	} {
		expect(t, r.Text(c[0]), c[1])
	}
}
