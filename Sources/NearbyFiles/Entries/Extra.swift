/// Something that only the receiver has, in a folder that a mirror has listed whole.
package struct Extra: Hashable, Sendable {
  /// The index of that folder's entry.
  package let folder: Int
  /// From that folder.
  package let path: RelativePath
  package let isFolder: Bool

  package init(folder: Int, path: RelativePath, isFolder: Bool) {
    (self.folder, self.path, self.isFolder) = (folder, path, isFolder)
  }
}
