import NearbySystem
package import NearbyTransfer

extension RelativePath {
  /// Takes a path as people write it, with `/` or `./` before it or slashes after it.
  package init(asTyped bytes: [UInt8]) throws {
    let names = try BytePath(bytes).components.filter { $0 != "." }.map { try FileName(bytes: $0.bytes) }
    self = names.isEmpty ? .top : try RelativePath(bytes: RelativePath(components: names).bytes)
  }
}
