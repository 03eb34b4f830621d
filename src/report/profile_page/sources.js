// The text of source files: what --source put in the page, or what is in a folder that the user picks.
"use strict";
/* exported Sources */

const MAX_SOURCE_BYTES = 32 << 20;

class Sources {
  constructor(paths, keptLines) {
    this.paths = paths;
    this.lines = paths.map(() => ({}));
    for (const {source, line, text} of keptLines) this.lines[source][line] = text;
  }

  /** Returns undefined if the text is not known. */
  text(source, line) {
    return this.lines[source][line];
  }

  /** The program may have been built elsewhere, so the file whose path ends most alike is taken. */
  static closest(path, files) {
    const wanted = path.split("/").reverse();
    const likeness = (file) => {
      const parts = file.webkitRelativePath.split("/").reverse();
      const differsAt = parts.findIndex((part, i) => part !== wanted[i]);
      return differsAt < 0 ? parts.length : differsAt;
    };
    const [best, second] = files.map((file) => ({file, likeness: likeness(file)}))
      .sort((a, b) => b.likeness - a.likeness);
    return best?.likeness === second?.likeness ? undefined : best.file;
  }

  /** Reads those of the files that the profile names, and returns how many that is. */
  async read(files) {
    const byName = new Map(this.paths.map((path) => [path.split("/").pop(), []]));
    for (const file of files) {
      if (file.size <= MAX_SOURCE_BYTES) byName.get(file.name)?.push(file);
    }
    const found = await Promise.all(this.paths.map(async (path, source) => {
      const file = Sources.closest(path, byName.get(path.split("/").pop()));
      if (file) this.lines[source] = [undefined, ...(await file.text()).split(/\r?\n/)];
      return file;
    }));
    return found.filter(Boolean).length;
  }
}
