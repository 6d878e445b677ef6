package auth

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// maxSignOuts is how many of one user's sessions are remembered singly.
	maxSignOuts = 1024
	// pruneSignOutsEvery is how often the users whose signed-out sessions have all expired are forgotten.
	pruneSignOutsEvery = time.Minute
)

// SignOut revokes a session token at this server, until it stops. It ignores any other text.
func (a *Authenticator) SignOut(token string) {
	if proven, err := a.settings.Load().resumeSession(token); err == nil && a.signedOut.add(proven) {
		a.announceChange()
	}
}

// signOuts are the sessions that were ended before they expired. Only a user's own sign-outs can crowd out theirs.
type signOuts struct {
	mu     sync.RWMutex
	byUser map[string]*userSignOuts
	pruned time.Time
}

type userSignOuts struct {
	// began is keyed by session.
	began map[string]int64
	// A session that began before floor counts as signed out. It rises as the oldest sessions leave began.
	floor int64
	// expires is when the last of the sessions does.
	expires int64
}

func (s *signOuts) has(proven identity) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byUser[proven.Name].has(proven)
}

func (u *userSignOuts) has(proven identity) bool {
	if u == nil {
		return false
	}
	_, listed := u.began[proven.Session]
	return listed || proven.Began < u.floor
}

// add reports whether the session was good until now.
func (s *signOuts) add(proven identity) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if proven.Expires <= now.Unix() || s.byUser[proven.Name].has(proven) {
		return false
	}
	if now.Sub(s.pruned) >= pruneSignOutsEvery {
		maps.DeleteFunc(s.byUser, func(_ string, u *userSignOuts) bool { return u.expires <= now.Unix() })
		s.pruned = now
	}
	u := s.byUser[proven.Name]
	if u == nil {
		u = &userSignOuts{began: map[string]int64{}}
		s.byUser[proven.Name] = u
	}
	u.began[proven.Session], u.expires = proven.Began, max(u.expires, proven.Expires)
	if len(u.began) > maxSignOuts {
		oldest := slices.MinFunc(slices.Collect(maps.Keys(u.began)), func(a, b string) int { return cmp.Compare(u.began[a], u.began[b]) })
		u.floor = max(u.floor, u.began[oldest]+1)
		delete(u.began, oldest)
	}
	return true
}
