import Glibc

/// A failed system call. Its description is the system's own wording of the cause.
package struct SystemError: Error, Hashable, CustomStringConvertible {
  /// An `errno` value.
  package struct Code: RawRepresentable, Hashable, Sendable {
    package let rawValue: Int32

    package init(rawValue: Int32) { self.rawValue = rawValue }

    package static let wouldBlock: Code = Code(rawValue: EAGAIN)
    package static let inProgress: Code = Code(rawValue: EINPROGRESS)
    package static let addressInUse: Code = Code(rawValue: EADDRINUSE)
    package static let connectionRefused: Code = Code(rawValue: ECONNREFUSED)
    package static let notFound: Code = Code(rawValue: ENOENT)
    package static let exists: Code = Code(rawValue: EEXIST)
    package static let noData: Code = Code(rawValue: ENODATA)
    package static let notAFolder: Code = Code(rawValue: ENOTDIR)
    package static let linkLoop: Code = Code(rawValue: ELOOP)
    package static let nameTooLong: Code = Code(rawValue: ENAMETOOLONG)
    package static let illegalBytes: Code = Code(rawValue: EILSEQ)
    package static let accessDenied: Code = Code(rawValue: EACCES)
    package static let notPermitted: Code = Code(rawValue: EPERM)
    package static let readOnly: Code = Code(rawValue: EROFS)
    package static let noSpace: Code = Code(rawValue: ENOSPC)
    package static let quotaExceeded: Code = Code(rawValue: EDQUOT)
    package static let fileTooLarge: Code = Code(rawValue: EFBIG)
    package static let inputOutput: Code = Code(rawValue: EIO)
    package static let invalidArgument: Code = Code(rawValue: EINVAL)
    package static let unsupported: Code = Code(rawValue: EOPNOTSUPP)
    package static let notImplemented: Code = Code(rawValue: ENOSYS)
    package static let otherDevice: Code = Code(rawValue: EXDEV)
    package static let noSuchAddress: Code = Code(rawValue: ENXIO)
    package static let badDescriptor: Code = Code(rawValue: EBADF)
    package static let brokenPipe: Code = Code(rawValue: EPIPE)
    package static let illegalSeek: Code = Code(rawValue: ESPIPE)
  }

  package let call: String
  package let code: Code

  package init(_ call: String, _ code: Code) {
    self.call = call
    self.code = code
  }

  package var description: String { exhaustedLimit ?? String(cString: strerror(code.rawValue)) }

  /// Whether the process has used up what it may have, which no peer or file is to blame for.
  package var isOutOfResources: Bool { exhaustedLimit != nil }

  private var exhaustedLimit: String? {
    switch code.rawValue {
    case EAGAIN where call == "pthread_create":
      "this process may start no more threads; raise the limit on processes (ulimit -u, or TasksMax)"
    case ENOMEM where call == "mmap":
      "this process may use no more memory; raise its limit (ulimit -v and -d)"
    case EMFILE: "this process may open no more files; raise its limit (ulimit -n)"
    default: nil
    }
  }
}

/// Runs a call that fails by returning -1, again whenever a signal interrupts it.
@discardableResult
func checked<Result: FixedWidthInteger>(
  _ call: String, _ body: () -> Result
) throws(SystemError) -> Result {
  while true {
    let result = body()
    if result != -1 { return result }
    let code = errno
    if code != EINTR { throw SystemError(call, SystemError.Code(rawValue: code)) }
  }
}

/// The result of `body`, or nil when it fails with one of `codes`.
package func ignoring<Result>(
  _ codes: SystemError.Code..., from body: () throws -> Result
) throws -> Result? {
  do {
    return try body()
  } catch let error as SystemError where codes.contains(error.code) {
    return nil
  }
}
