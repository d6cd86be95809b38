import Glibc

/// What this process was started with, and how it ends.
package enum CurrentProcess {
  /// The arguments after the program's name, as bytes, since they may name files.
  package static var arguments: [[UInt8]] {
    (0..<Int(CommandLine.argc)).dropFirst().compactMap { CommandLine.unsafeArgv[$0].map { bytes(of: $0) } }
  }

  /// The value of an environment variable; nil if it is unset or empty.
  package static func environment(_ name: String) -> [UInt8]? {
    getenv(name).map { bytes(of: $0) }.flatMap { $0.isEmpty ? nil : $0 }
  }

  package static var hostName: String {
    var name = [CChar](repeating: 0, count: Int(HOST_NAME_MAX) + 1)
    gethostname(&name, name.count - 1)
    return String(decoding: bytes(of: name), as: UTF8.self)
  }

  /// `$HOME`, or what the user database says: cron and systemd may not set the variable.
  package static var homeFolder: BytePath? {
    if let home = environment("HOME") { return BytePath(home) }
    return getpwuid(getuid())?.pointee.pw_dir.map { BytePath(bytes(of: $0)) }
  }

  /// Nil for a user whom the database does not know.
  package static var userName: String? { getpwuid(getuid())?.pointee.pw_name.map { String(cString: $0) } }

  /// Nil if it has been removed.
  package static var workingFolder: BytePath? {
    guard let path = getcwd(nil, 0) else { return nil }
    defer { free(path) }
    return BytePath(bytes(of: path))
  }

  /// Fills the numbers of closed standard streams, so that no socket or file is later mistaken for one.
  /// Each is opened the wrong way round, so using it still fails.
  package static func reserveStandardStreams() {
    for number in [STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO] where fcntl(number, F_GETFD) == -1 {
      _ = open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY)
    }
  }

  /// Lifts the soft limit on open descriptors, often 1,024, to the hard one.
  package static func raiseDescriptorLimit() {
    let resource = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
    var limit = rlimit()
    guard getrlimit(resource, &limit) == 0 else { return }
    limit.rlim_cur = limit.rlim_max
    setrlimit(resource, &limit)
  }

  /// Ends the process at once. Libraries' exit handlers are skipped: they only free memory, slowly.
  package static func exit(status: Int32) -> Never { _exit(status) }

  static func bytes(of text: UnsafePointer<CChar>) -> [UInt8] {
    Array(UnsafeRawBufferPointer(start: text, count: strlen(text)))
  }
}
