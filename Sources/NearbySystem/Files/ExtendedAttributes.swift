import CLinux

/// All of it blocks. A file system without extended attributes reads as having none.
extension OpenItem {
  package func attributeNames() throws -> [BytePath] {
    try names(
      in: sizedAnswer { room, size throws(SystemError) in
        try fileCall("flistxattr") { flistxattr(descriptor.raw, room, size) }
      })
  }

  package func attribute(_ name: BytePath) throws -> [UInt8] {
    try sizedAnswer { room, size throws(SystemError) in
      try fileCall("fgetxattr", name) { fgetxattr(descriptor.raw, $0, room, size) }
    }
  }

  package func setAttribute(_ name: BytePath, to value: [UInt8]) throws(SystemError) {
    try fileCall("fsetxattr", name) { fsetxattr(descriptor.raw, $0, value, value.count, 0) }
  }

  package func removeAttribute(_ name: BytePath) throws(SystemError) {
    try fileCall("fremovexattr", name) { fremovexattr(descriptor.raw, $0) }
  }
}

/// The same for what a path leads to.
extension BytePath {
  package func attributeNames() throws -> [BytePath] {
    try names(
      in: sizedAnswer { room, size throws(SystemError) in
        try fileCall("listxattr", self) { listxattr($0, room, size) }
      })
  }

  package func attribute(_ name: BytePath) throws -> [UInt8] {
    try sizedAnswer { room, size throws(SystemError) in
      try fileCall("getxattr", self) { path in name.withCString { getxattr(path, $0, room, size) } }
    }
  }
}

private func names(in list: [UInt8]) -> [BytePath] { list.split(separator: 0).map(BytePath.init) }

/// Runs a call that tells the size of its answer when it gets no room. Most files need only that.
private func sizedAnswer(_ call: (UnsafeMutablePointer<CChar>?, Int) throws(SystemError) -> Int) throws
  -> [UInt8]
{
  var size = 0
  do { size = try call(nil, 0) } catch {
    if error.code != .noData, error.code != .unsupported { throw error }
  }
  guard size > 0 else { return [] }
  var bytes = [CChar](repeating: 0, count: size)
  let count = try call(&bytes, size)
  return bytes[..<count].map(UInt8.init(bitPattern:))
}
