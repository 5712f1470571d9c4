package webhook_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host/internal/webhook"
	"github.com/kilnhost/kiln/plugins"
	outgoing "github.com/kilnhost/kiln/sdk/go/webhook"
)

// The example of the Standard Webhooks libraries.
const (
	standardSecret, standardID = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
	standardBody, standardAt   = `{"test": 2432232314}`, 1614265330
	standardSignature          = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
)

const slackBody = "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar" +
	"&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands" +
	"%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c"

// The values for Standard Webhooks, GitHub and Slack are their publishers', and those with the key "Jefe"
// and no timestamp are from RFC 2202 and RFC 4231. The other two were computed with openssl.
func TestKnownSignaturesHoldAndChangedOnesDoNot(t *testing.T) {
	const jefe = "what do ya want for nothing?"
	for _, c := range []struct {
		settings, secret, body string
		at                     int64
		header                 map[string]string
	}{
		{`scheme = "standard"`, standardSecret, standardBody, standardAt,
			map[string]string{"webhook-id": standardID, "webhook-timestamp": "1614265330", "webhook-signature": "v1a,AAAA v1,AAAA " + standardSignature}},
		{`scheme = "standard"`, standardSecret + "\r\n", standardBody, standardAt,
			map[string]string{"svix-id": standardID, "svix-timestamp": "1614265330", "svix-signature": standardSignature}},
		{`scheme = "github"`, "It's a Secret to Everybody", "Hello, World!", 0,
			map[string]string{"X-Hub-Signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}},
		{`scheme = "slack"`, "8f742231b10e8888abcd99yyyzzz85a5", slackBody, 1531420618,
			map[string]string{"X-Slack-Request-Timestamp": "1531420618", "X-Slack-Signature": "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503"}},
		{`scheme = "stripe"`, "whsec_abcd", `{"id":"evt_1"}`, 1700000000,
			map[string]string{"Stripe-Signature": "t=1700000000,v1=00,v1=8ae0cc239777bf35f61ee73ed12df956ea01c5923a015c0e5c8edab2bc3cb048,v0=00"}},
		{`scheme = "hmac"`, "Jefe", jefe, 0,
			map[string]string{"X-Signature": "5BDCC146BF60754E6A042426089575C75A003F089D2739839DEC58B964EC3843"}},
		{`scheme = "hmac", algorithm = "sha1", header = "X-Sig", prefix = "sha1="`, "Jefe", jefe, 0,
			map[string]string{"X-Sig": "sha1=effcdf6ae5eb2fa2d27416d5f184df9c259a7c79"}},
		{`scheme = "hmac", algorithm = "sha512", encoding = "base64", timestamp_header = "X-At"`, "Jefe", jefe, 1700000000,
			map[string]string{"X-At": "1700000000", "X-Signature": "i+kqnrOqjzGOFvTe8kE6jnyZ6JsBG/qQTYyC8QBpRLMCA9f14eq0gobEijrxmoYEYS1Z77+Ttz0XBlpPJtLnIw=="}},
	} {
		manifest, err := plugins.ParseManifest([]byte("name = 'a'\nmodule = 'a'\n[[http]]\npath = '/'\nverify = { secret = 'S', " + c.settings + " }"))
		if err != nil {
			t.Fatal(err)
		}
		verify := manifest.HTTP[0].Verify
		holds := func(body string, late time.Duration, without string) bool {
			header := http.Header{}
			for name, value := range c.header {
				header.Set(name, value)
			}
			header.Del(without)
			key, _ := webhook.Key(verify.Scheme, []byte(c.secret))
			claim, err := webhook.ReadClaim(verify, header, time.Unix(c.at, 0).Add(late))
			return err == nil && claim.Holds([]byte(body), []byte("another"), key)
		}
		if !holds(c.body, 300*time.Second, "") || !holds(c.body, -300*time.Second, "") {
			t.Errorf("%s: the signature does not hold", c.settings)
		}
		if holds(c.body+"\n", 0, "") || c.at != 0 && (holds(c.body, 301*time.Second, "") || holds(c.body, -301*time.Second, "")) {
			t.Errorf("%s: the signature holds for another body or time", c.settings)
		}
		for name := range c.header {
			if holds(c.body, 0, name) {
				t.Errorf("%s: the signature holds without %s", c.settings, name)
			}
		}
	}
}

func TestASecretThatAnyoneCouldGuessIsNoKey(t *testing.T) {
	for secret, scheme := range map[string]plugins.Scheme{"": plugins.GitHub, "\n": plugins.Stripe, "whsec_": plugins.Standard, "whsec_!": plugins.Standard} {
		if _, err := webhook.Key(scheme, []byte(secret)); err == nil {
			t.Errorf("%q is a key for %s", secret, scheme)
		}
	}
}

func TestTheSDKSignsAsTheStandardDoes(t *testing.T) {
	header := http.Header{}
	err := outgoing.Sign(header, standardID, time.Unix(standardAt, 0), []byte(standardBody), []byte(standardSecret))
	if err != nil || header.Get("Webhook-Signature") != standardSignature {
		t.Errorf("got %v and %v", header, err)
	}
}
