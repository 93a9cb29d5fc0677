package push

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/target/oauth"
)

func TestATokenGoesOnlyWhereItMay(t *testing.T) {
	t.Setenv(oauth.FileVariable, filepath.Join(t.TempDir(), "logins.json"))
	if err := oauth.SaveCentre(t.Context(), Settings{URL: "http://lab.example", Token: "saved", AllowHTTP: true}); err != nil {
		t.Fatal(err)
	}
	for given, want := range map[Settings]string{
		{URL: "HTTPS://Team.example/", Token: " t\n"}:             "https://team.example t",
		{URL: "http://127.0.0.1:7846/?token=t"}:                   "http://127.0.0.1:7846 t",
		{URL: "http://team.example", Token: "t"}:                  "unencrypted",
		{URL: "http://127.0.0.1.team.example", Token: "t"}:        "unencrypted",
		{URL: "http://team.example", Token: "t", AllowHTTP: true}: "http://team.example t",
		{URL: "http://lab.example/"}:                              "http://lab.example saved",
		{URL: "https://lab.example:8443"}:                         "there is no token",
		{URL: "https://team.example", Token: "a\nb"}:              "printable",
		{URL: "https://me:pw@team.example", Token: "t"}:           "is named by the URL",
		{URL: "team.example", Token: "t"}:                         "is named by the URL",
	} {
		settings, err := Resolve(given)
		got := fmt.Sprint(settings.URL, " ", settings.Token, " ", err)
		if !strings.Contains(got, want) {
			t.Errorf("%+v: got %s, want %s", given, got, want)
		}
	}
}
