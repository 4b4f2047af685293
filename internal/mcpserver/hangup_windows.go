package mcpserver

import "os"

// awaitHangup cannot tell on Windows, where only the next write shows that the reader has gone.
func awaitHangup(*os.File) bool { return false }
