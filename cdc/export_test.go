package cdc

// SetShortestRun sets how many commits a run needs to get a history.
func (c *Changes) SetShortestRun(commits int) { c.shortestRun = commits }
