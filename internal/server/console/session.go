package console

import (
	"net/http"
	"strings"

	"hudiflight/internal/server/auth"
)

// about tells of the server, the user, and the settings in effect.
func (c *console) about(r *http.Request, user auth.User) map[string]string {
	about := byName(c.sessionOf(r, user).State())
	about["version"], about["flight"] = c.Version, c.FlightURL
	if c.Auth.Required() {
		about["user"] = user.Name
	}
	return about
}

// signIn trades credentials for a token, so that the page need not keep a password.
func (c *console) signIn(w http.ResponseWriter, r *http.Request, user auth.User) error {
	about := c.about(r, user)
	if c.Auth.Required() {
		about["token"] = c.Auth.Session(user)
	}
	reply(w, http.StatusOK, about)
	return nil
}

// describeSession makes no token. A page that is reloaded thus keeps its one token, which signing out revokes.
func (c *console) describeSession(w http.ResponseWriter, r *http.Request, user auth.User) error {
	reply(w, http.StatusOK, c.about(r, user))
	return nil
}

func (c *console) signOut(w http.ResponseWriter, r *http.Request, _ auth.User) error {
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	c.Auth.SignOut(strings.TrimSpace(token))
	w.WriteHeader(http.StatusNoContent)
	return nil
}
