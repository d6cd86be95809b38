import NearbyFiles
import NearbySystem

extension Folder {
  /// The folder that holds the absolute `path`, and its name there. It fails if a link is on the way.
  static func holding(linkFree path: BytePath) throws -> (Folder, BytePath) {
    let names = path.components
    let root = try Folder.current.enterFolder("/")
    return (try names.dropLast().reduce(root) { try $0.enterFolder($1) }, names.last ?? ".")
  }
}

extension File {
  /// Opens the file or folder at the absolute `path`, unless a link is on the way or it is not that of `status`.
  init(linkFree path: BytePath, matching status: FileStatus) throws {
    let (folder, name) = try Folder.holding(linkFree: path)
    self = try folder.openFile(name)
    guard try self.status().identity == status.identity else { throw SourceProblem.changed }
  }

  /// A path that leads to it, whatever has become of its name.
  var pathWhileOpen: BytePath { "/proc/self/fd/\(descriptor.raw)" }
}
