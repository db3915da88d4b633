import base64
import gzip

import yaml


def written_files(custom_data):
    return {
        file["path"]: gzip.decompress(base64.b64decode(file["content"])).decode()
        if "encoding" in file
        else file["content"]
        for file in yaml.safe_load(custom_data)["write_files"]
    }
