from keras_zhparse.cli import main

if __name__ == "__main__":
    main()
