// Finds the photos among the files that were picked or dropped.

/** @typedef {{file: File, path: string}} FoundFile The path includes the folders that were chosen. */

// In a folder, only these are sent, since it may hold videos too. A file that was chosen is always sent.
const PHOTO_ENDINGS = /\.(jpe?g|jfif|png|hei[cf]|avif|webp|tiff?|bmp|pdf|zip)$/i;
const compareNames = new Intl.Collator(undefined, { numeric: true }).compare; // "2" comes before "10".

/** @param {FoundFile[]} files */
function photosAmong(files) {
  const isWanted = ({ path }) => !path.includes("/") || (PHOTO_ENDINGS.test(path) && !path.includes("/."));
  return files.filter(isWanted).sort((one, other) => compareNames(one.path, other.path));
}

/** List the files in a dropped folder and its sub-folders, or a dropped file itself. */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const files = [];
  for (;;) { // The browser hands out a folder's entries in batches.
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    for (const inner of batch) files.push(...await filesIn(inner));
  }
}

/**
 * List the photos among the files of a file input, in the order of their names.
 * @param {FileList} files
 */
export function pickedPhotos(files) {
  return photosAmong([...files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
}

/**
 * List the photos among dropped files and folders, in the order of their names.
 * @param {DataTransfer} transfer
 */
export async function droppedPhotos(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.length === 0) return pickedPhotos(transfer.files);
  return photosAmong((await Promise.all(entries.map(filesIn))).flat());
}
