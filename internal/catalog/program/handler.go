package program

// Handler names the code that analyses a program beyond the roles of its arguments. Package
// shell holds that code, and its handlers.go says what each handler does.
type Handler uint8

// The handlers. Most programs need none.
const (
	NoHandler Handler = iota

	// These start other commands.

	HandleAt
	HandleAWSVault
	HandleCmd
	HandleDeno
	HandleEnv
	HandleFd
	HandleFind
	HandleGo
	HandleHatch
	HandleLogin // starts a shell when it is given no command, as su and ssh do
	HandleNix
	HandleParallel
	HandlePowerShell
	HandleSudo
	HandleUv
	HandleXargs

	// These search or list files.

	HandleAck
	HandleAg
	HandleDiff
	HandleGit
	HandleGrep
	HandleLs
	HandleRipgrep

	// These copy or write files, or reach hosts.

	HandleApplyPatch
	HandleCloudCopy // takes --exclude patterns that name files only, as aws and rclone do
	HandleCp
	HandleCurl
	HandleDocker
	HandleMkdir
	HandleRsync
	HandleScp
	HandleSocat
	HandleTar
	HandleTee
	HandleUnzip
	HandleWget
	HandleZip

	// These print text that can be worked out.

	HandleBasename
	HandleCat
	HandleDirname
	HandleEcho
	HandleGetopt
	HandleHeadOrTail
	HandleMktemp
	HandlePrintf
	HandlePwd
	HandleReadlink
	HandleRealpath
	HandleReorder // prints the lines of its input in another order, or fewer of them
	HandleTr
	HandleWhich

	// HandlerCount is one more than the last handler.
	HandlerCount
)
